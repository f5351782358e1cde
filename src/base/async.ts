// Helpers for asynchronous work. In the array methods, each callback ends before the next starts, so errors come in a
// fixed order.

export async function mapAsync<T, U>(items: Iterable<T>, convert: (item: T) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  for (const item of items) results.push(await convert(item));
  return results;
}

export async function flatMapAsync<T, U>(
  items: Iterable<T>,
  convert: (item: T) => Promise<U | readonly U[]>,
): Promise<U[]> {
  return (await mapAsync(items, convert)).flat() as U[];
}

export function filterAsync<T>(items: Iterable<T>, test: (item: T) => Promise<unknown>): Promise<T[]> {
  return flatMapAsync<T, T>(items, async (item) => ((await test(item)) ? [item] : []));
}

export async function findAsync<T>(items: Iterable<T>, test: (item: T) => Promise<unknown>): Promise<T | undefined> {
  for (const item of items) if (await test(item)) return item;
  return undefined;
}

export async function someAsync<T extends object | string>(
  items: Iterable<T>,
  test: (item: T) => Promise<unknown>,
): Promise<boolean> {
  return (await findAsync(items, test)) !== undefined;
}

/** This one runs up to `limit` callbacks at once. After an error it starts no more, and waits for the rest. */
export async function mapConcurrently<T, U>(
  items: readonly T[],
  convert: (item: T) => Promise<U>,
  limit = 32,
): Promise<U[]> {
  const [results, errors, queue]: [U[], unknown[], IterableIterator<[number, T]>] = [[], [], items.entries()];
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) if (!errors.length) results[index] = await convert(item);
  };
  await Promise.all(items.slice(0, limit).map(() => work().catch((error: unknown) => errors.push(error))));
  if (errors.length) throw errors[0];
  return results;
}

/** The result of `work`, once `other` has ended too. `other` must not fail. */
export async function beside<T>(other: Promise<unknown> | undefined, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } finally {
    await other;
  }
}
