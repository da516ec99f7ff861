// The number of tokens in stdin, by OpenAI's o200k_base.
import { readFileSync } from "node:fs";
import { getEncoding } from "js-tiktoken";

console.log(getEncoding("o200k_base").encode(readFileSync(0, "utf8")).length);
