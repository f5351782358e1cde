/** Shown in place of a classified value. */
export const MASK = "***";
