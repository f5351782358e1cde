import { LocalObjectStore } from "../../src/storage/local/object-store.js";
import { testObjectStore } from "../support/object-store.js";
import { Sandbox } from "../support/sandbox.js";

testObjectStore(() => new LocalObjectStore(new Sandbox().path("releases")));
