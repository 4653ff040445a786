// A reporter for `node --test`, which writes the results in the form of jest's JSON report.
"use strict";

const path = require("path");
const { fileURLToPath } = require("url");

function describe(error) {
  const cause = error.cause || error;
  return String(cause.stack || cause.message || cause);
}

module.exports = async function* (events) {
  const files = new Map();
  for await (const { type, data } of events) {
    if (!data.file) continue;
    const name = data.file.startsWith("file:") ? fileURLToPath(data.file) : path.resolve(data.file);
    if (!files.has(name)) files.set(name, { name, titles: [], errors: "", assertionResults: [] });
    const file = files.get(name);
    if (type === "test:stderr") file.errors += data.message;
    if (type === "test:start") file.titles[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") continue;

    const error = data.details.error;
    const isWholeFile = data.nesting === 0 && path.resolve(data.name) === name;
    if (error && (isWholeFile || data.details.type === "suite")) {
      if (error.failureType === "subtestsFailed") continue;
      const thrown = /^\w*Error\b.*/m.exec(file.errors);
      Object.assign(file, { status: "failed", message: isWholeFile && thrown ? thrown[0] : describe(error) });
    } else if (data.details.type !== "suite") {
      file.assertionResults.push({
        ancestorTitles: file.titles.slice(0, data.nesting),
        // A file that declares no tests counts as one.
        title: isWholeFile ? "(whole file)" : data.name,
        status: data.skip !== undefined || data.todo !== undefined ? "skipped" : error ? "failed" : "passed",
        failureMessages: error ? [describe(error)] : [],
      });
    }
  }
  yield JSON.stringify({ testResults: [...files.values()].map(({ titles, errors, ...file }) => file) });
};
