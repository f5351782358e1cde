// What users' SQL may not call. A test compares these lists with the engine's own catalogue.

import { wordSet } from "../base/words.js";

/** These read the clock or the session even without brackets, unless a column has that name. */
export const BARE_CLOCK_NAMES = wordSet(`
  current_date current_time current_timestamp localtime localtimestamp
  current_user current_role current_catalog current_schema session_user user
`);

export const CLOCK_FUNCTIONS = wordSet(`
  now today ago current_date current_localtime current_localtimestamp get_current_time get_current_timestamp
  transaction_timestamp pg_conf_load_time pg_postmaster_start_time
`);

export const RANDOM_FUNCTIONS = wordSet("random setseed uuid uuidv4 uuidv7 gen_random_uuid reservoir_quantile");

/** These read or change the state of the engine itself. */
export const ENGINE_FUNCTIONS = wordSet(`
  current_connection_id current_database current_catalog current_query current_query_id current_schema current_schemas
  current_setting current_transaction_id txid_current in_search_path getvariable getenv nextval currval setval
  sleep_ms pg_sleep write_log stats vector_type json_serialize_plan pg_get_constraintdef pg_get_viewdef format_type
  get_block_size
`);

/** Whether no SQL may call this function, so that a message must not suggest it. */
export function isRefused(name: string): boolean {
  return [BARE_CLOCK_NAMES, CLOCK_FUNCTIONS, RANDOM_FUNCTIONS, ENGINE_FUNCTIONS].some((names) => names.has(name));
}

const JSON_COLUMNS = ["key", "value", "type", "atom", "id", "parent", "fullkey", "path"];

/** The table functions that depend on nothing but their arguments, with the columns that they return. */
export const TABLE_FUNCTIONS = new Map([
  ["range", ["range"]],
  ["generate_series", ["generate_series"]],
  ["unnest", ["unnest"]],
  ["json_each", JSON_COLUMNS],
  ["json_tree", JSON_COLUMNS],
]);

/** With a zero divisor, these give infinity or NaN. */
export const DIVISIONS = wordSet("/ % mod fdiv fmod");

/** These return JSON or its parts, after reading each number with a fraction as a double. */
export const JSON_REWRITERS =
  /^(->>|json|\w*to_json|json_(?!(valid|type|keys|exists|contains|array_length|structure|transform\w*)$)\w+)$/;

/** These turn one row into several. */
export const ROW_MULTIPLIERS = wordSet("unnest unlist generate_subscripts regexp_split_to_table");

/** Without an `order by` of their own, the results of these depend on the order of the rows. */
export const ORDERED_FUNCTIONS = wordSet(`
  first last any_value arbitrary list array_agg string_agg group_concat listagg json_group_array json_group_object
  mode arg_min arg_max argmin argmax min_by max_by arg_min_null arg_max_null
  row_number lag lead first_value last_value nth_value ntile fill
`);
