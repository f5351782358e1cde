export const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
