// The target of a group's port. Specs write `folder`; the adapter's own name cannot clash with a project's adapter.
import { resolve } from "node:path";
import { folderTarget } from "#settings";
import { projectPath } from "../../base/files.js";
import type { FolderTargetSpec } from "../../spec/schema/group.js";
import type { Adapter, Target, Transaction } from "../protocol.js";
import { stageAlone } from "../transaction.js";

function fileOf({ "group-folder": folder, member, format }: FolderTargetSpec): string {
  return `${folder}/${member}.${format}`;
}

const begin = async (): Promise<Transaction<FolderTargetSpec>> => new (await import("./write.js")).FolderSwitch();

const target: Target<FolderTargetSpec> = {
  schema: folderTarget,
  describe: (settings, { root }) => ({ place: projectPath(root, resolve(root, fileOf(settings))), isFile: true }),
  repeat: () => "overwrite",
  stage: async (settings, delivery) => stageAlone(await begin(), settings, delivery),
  contents: async (settings, context) =>
    (await import("../file/target.js")).contents({ file: fileOf(settings) }, context),
  transactionKey: (settings, { root }) => resolve(root, settings["group-folder"]),
  begin,
};

export const groupFolder: Adapter = { name: "group-folder", capabilities: { write: true, transactions: true }, target };
