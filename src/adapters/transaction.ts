import type { Delivery, Staged, Transaction } from "./protocol.js";

/** `Target.stage` for an adapter that has transactions: one with a single write. */
export async function stageAlone<Settings>(
  transaction: Transaction<Settings>,
  settings: Settings,
  delivery: Delivery,
): Promise<Staged> {
  try {
    const written = await transaction.write(settings, delivery);
    return {
      ...written,
      commit: () => transaction.commit(delivery.checkpoint),
      abort: () => transaction.abort(),
    };
  } catch (error) {
    await transaction.abort();
    throw error;
  }
}

/** The same for `Target.removeDates`. */
export async function removeDatesAlone<Settings>(
  transaction: Transaction<Settings>,
  settings: Settings,
  dates: readonly string[],
): Promise<void> {
  try {
    await transaction.removeDates?.(settings, dates);
    await transaction.commit(() => undefined);
  } catch (error) {
    await transaction.abort();
    throw error;
  }
}
