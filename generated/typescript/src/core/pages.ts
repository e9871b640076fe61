import type { Pager } from "./paging.js";

/** One page. Iterating it gives its items, and then those of every later page. */
export interface Page<T> extends AsyncIterable<T> {
  items: T[];
  /** Pass it as `cursor` to get the next page. Null on the last one. */
  next_cursor: string | null;
}

/** Await it for one page, or iterate it for every item. */
export type PagePromise<T> = Promise<Page<T>> & AsyncIterable<T>;

/** The same for a capability with `paging`, whose output has a form of its own. */
export type PagedPromise<T, Output> = Promise<Output & AsyncIterable<T>> & AsyncIterable<T>;

export function paginate<Result>(first: Promise<unknown>, start: (output: unknown) => Pager): Result {
  async function* items() {
    const pager = start(await first);
    // An output that is itself the list has this very iterator.
    do yield* pager.items.values();
    while (await pager.next());
  }
  // Not enumerable, so that a page compares and prints as plain data.
  const iterable = (target: unknown) =>
    typeof target === "object" ? Object.defineProperty(target ?? [], Symbol.asyncIterator, { value: items }) : target;
  return iterable(first.then(iterable)) as Result;
}
