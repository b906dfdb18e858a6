import { withRoom } from "./arrays.ts";
import type { Block } from "./block.ts";

/** The visits and hits of a block that a query keeps. A loose hit stands here as a visit. */
export interface Selection {
  block: Block;
  visits: Uint32Array;
  hits: Uint32Array;
  /** For each of `visits`, where its hits end in `hits`. */
  ends: Uint32Array;
  /** For each of `visits`, how many of its kept hits are views. */
  views: Uint32Array;
  /** For each hit of the block, what it adds to `sum`. */
  amounts: Float64Array | undefined;
}

/** A mask has 1 for what passes. Without one, all does. */
export interface Masks {
  visits?: Uint8Array;
  hits?: Uint8Array;
}

/** A selection is made here, and then copied at its own size. */
let room = new Uint32Array();

/** Keeps the hits that pass in visits that pass, and the visits that have such a hit. */
export function select(block: Block, masks: Masks = {}, amounts?: Float64Array): Selection {
  const { starts, visitCount, hitCount, isView } = block;
  const { visits: visitMask, hits: hitMask } = masks;
  room = withRoom(room, 3 * visitCount + hitCount);
  const visits = room.subarray(0, visitCount), ends = room.subarray(visitCount);
  const views = room.subarray(2 * visitCount), hits = room.subarray(3 * visitCount);
  let kept = 0, end = 0;
  for (let visit = 0; visit < visitCount; visit++) {
    if (visitMask !== undefined && visitMask[visit] === 0) continue;
    const start = end, last = starts[visit + 1]!;
    let viewCount = 0;
    for (let hit = starts[visit]!; hit < last; hit++) {
      if (hitMask !== undefined && hitMask[hit] === 0) continue;
      hits[end++] = hit;
      viewCount += isView.at(hit);
    }
    if (end === start) continue;
    visits[kept] = visit;
    views[kept] = viewCount;
    ends[kept++] = end;
  }
  return {
    block,
    visits: visits.slice(0, kept),
    hits: hits.slice(0, end),
    ends: ends.slice(0, kept),
    views: views.slice(0, kept),
    amounts,
  };
}
