// npm start -- [--port N] [--debug]
import { parseArgs } from "node:util";
import { serveSite } from "./lib/site.mjs";

const options = { debug: { type: "boolean" }, port: { type: "string" } };
serveSite(parseArgs({ options }).values);
