// The screen of each kind of trial, by the name that the server gives it.
import { comparison } from "./comparison.js";
import { mushra } from "./mushra.js";
import { proofreading } from "./proofreading.js";
import { rating } from "./rating.js";

export const KINDS = { rating, comparison, mushra, proofreading };
