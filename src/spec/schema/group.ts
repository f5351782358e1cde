import type { Static } from "typebox";
import { SlaReference } from "./governance.js";
import * as S from "./parts.js";
import { FILE_STYLE, PORT_FIELDS } from "./product.js";

const { optional, required } = S;

export const FolderTarget = S.Fields({
  folder: required(S.Name, "A path from the project's root. {business_date} is filled in."),
  format: required(S.Choice(["csv", "tsv", "parquet", "jsonl", "xlsx"]), "The format of each member's file."),
  ...FILE_STYLE,
  overwrite: optional(S.Flag, "Allows replacing files that someone has changed or added."),
});

const Port = S.Fields({
  ...PORT_FIELDS,
  sla: optional(SlaReference, "When it is due."),
  target: required(FolderTarget, "A folder with one file for each member. All its files are replaced at once."),
});

export const Group = S.Document("Group", {
  description: optional(S.Text(), "What the group is for."),
  products: required(S.List(S.Id, { minItems: 1 }), "The products that are released together, or not at all."),
  outputs: optional(S.List(Port), "Output ports that deliver all the members."),
});

export type GroupSpec = Static<typeof Group>;

/** The settings with which one member is written. */
export type FolderTargetSpec = Omit<Static<typeof FolderTarget>, "folder"> & {
  "group-folder": string;
  member: string;
  members: string[];
};
