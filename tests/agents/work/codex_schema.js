// Checks values against the JSON schemas that Codex prints, and prints what does not fit.
// usage: codex_schema.js AJV_FOLDER SCHEMA_FOLDER, with a JSON array of [schema's name, value] as input
const { readFileSync } = require("node:fs");

const [ajvFolder, schemaFolder] = process.argv.slice(2);
const Ajv = require(ajvFolder);
const ajv = new Ajv({ strict: false, validateFormats: false });

for (const [name, value] of JSON.parse(readFileSync(0, "utf8"))) {
  if (!ajv.getSchema(name)) ajv.addSchema(JSON.parse(readFileSync(`${schemaFolder}/${name}.json`, "utf8")), name);
  if (!ajv.validate(name, value)) console.log(name, JSON.stringify(value), ajv.errorsText());
}
