import { UnexpectedResponse } from "./errors.js";

/** One page. Iterating it gives its items, and then those of every later page. */
export interface Page<T> extends AsyncIterable<T> {
  items: T[];
  /** Pass it as `cursor` to get the next page. Null on the last one. */
  next_cursor: string | null;
}

/** Await it for one page, or iterate it for every item. */
export type PagePromise<T> = Promise<Page<T>> & AsyncIterable<T>;

type Fetched<T> = Pick<Page<T>, "items" | "next_cursor">;

export function paginate<T>(first: Promise<Fetched<T>>, after: (cursor: string) => Promise<Fetched<T>>): PagePromise<T> {
  async function* items(): AsyncGenerator<T, void, undefined> {
    let page = await first;
    yield* page.items;
    while (page.next_cursor) {
      const cursor = page.next_cursor;
      page = await after(cursor);
      yield* page.items;
      if (page.next_cursor === cursor) {
        const detail = "The server gave the same cursor again, so its pages would never end.";
        throw new UnexpectedResponse(new Response(), detail);
      }
    }
  }
  // Not enumerable, so that a page compares and prints as plain data.
  const iterable = <Target>(target: Target) =>
    Object.defineProperty(target, Symbol.asyncIterator, { value: items }) as Target & AsyncIterable<T>;
  return iterable(first.then(iterable));
}
