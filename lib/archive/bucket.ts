/** Where the archive's objects are. A name is a path with `/` between its parts. */
export interface Bucket {
  put(name: string, text: string): Promise<void>;
  /** Undefined if there is no such object. */
  get(name: string): Promise<string | undefined>;
  /** Deletes every object in a folder, whose name ends in `/`, and below it, but for `except`. */
  clear(folder: string, except?: string): Promise<void>;
}
