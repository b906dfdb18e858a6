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

/** Keeps the hits that pass in visits that pass, and the visits that have such a hit. */
export function select(block: Block, masks: Masks = {}, amounts?: Float64Array): Selection {
  const { starts, visitCount, hits: flags } = block;
  const { visits: visitMask, hits: hitMask } = masks;
  const room = new Uint32Array(3 * visitCount + flags.length);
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
      viewCount += flags[hit]! & 1;
    }
    if (end === start) continue;
    visits[kept] = visit;
    views[kept] = viewCount;
    ends[kept++] = end;
  }
  return { block, visits: visits.subarray(0, kept), hits: hits.subarray(0, end), ends, views, amounts };
}
