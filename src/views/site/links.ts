// Where things are in the site. Only these functions turn users' names into file names and addresses.
import { fold } from "../../base/words.js";

function slug(name: string): string {
  return name.replace(/\W/gu, (character) => `-${character.codePointAt(0)?.toString(16)}-`);
}

/** The prefix keeps a product called `index` from the overview, and one called `con` from Windows's device. */
export function productPage(id: string): string {
  return `product-${slug(id)}.html`;
}

export function columnAnchor(name: string): string {
  return `column-${slug(fold(name))}`;
}

export function columnLink(product: string, name: string): string {
  return `${productPage(product)}#${columnAnchor(name)}`;
}

export function nodeAnchor(id: string): string {
  return `node-${slug(id)}`;
}
