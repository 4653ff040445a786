// Node loads this into every process of a check. Where that process is vitest, jest or `node --test`, this asks it for
// a report by test name and, in the copy, to run only the chosen tests.
"use strict";

const fs = require("fs");
const path = require("path");

const folder = process.env._KYRO_PROBE;
const report = folder && path.join(folder, `node-${process.pid}.json`);
const MOST_CHOSEN = 200;

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const given = (words, pattern) => words.some((word) => pattern.test(word));

function chosen(job) {
  const few = (list) => (list && list.length <= MOST_CHOSEN ? list : []);
  // Each part of a name after its file. A repeated title has a number, which the runner does not know.
  const titles = few(job.only).map((name) => name.replace(/ #\d+$/, "").split("::").slice(1).map(escaped));
  return { titles, files: few(job.files).map((file) => path.join(job.tree, file)) };
}

function namePattern(words, titles) {
  const isFree = titles.length && !given(words, /^(-t|--test-?name-?pattern)\b/i);
  return isFree ? [`--testNamePattern=(${titles.map((parts) => parts[parts.length - 1]).join("|")})$`] : [];
}

function withoutBail(words) {
  return words.filter((word, at) => !/^(-b|--bail)\b/.test(word) && !(/^\d+$/.test(word) && words[at - 1] === "--bail"));
}

function forJest(words, job) {
  if (given(words, /^--(json|outputFile|listTests|showConfig)\b/)) return null;
  const { titles, files } = chosen(job);
  const wanted = given(words, /^--runTestsByPath/) ? [] : files.map(escaped);
  const own = job.keepGoing ? [...withoutBail(words), "--bail=0"] : words;
  return [...wanted, "--json", `--outputFile=${report}`, ...namePattern(words, titles), ...own];
}

function forVitest(words, job) {
  if (given(words, /^(--outputFile|(bench|list|init)$)/)) return null;
  const { titles, files } = chosen(job);
  // A reporter on the command line replaces those in the settings, whose files the check may need.
  if (job.namesReports && !given(words, /^--reporter/) && settingsName("outputFile")) return null;
  const own = job.keepGoing ? [...withoutBail(words), "--bail=0"] : words;
  const usual = given(words, /^--reporter/) ? [] : ["--reporter=default"];
  return [...own, ...usual, "--reporter=json", `--outputFile.json=${report}`, ...namePattern(words, titles), ...files];
}

function settingsName(word) {
  const files = fs.readdirSync(".").filter((name) => /^vite(st)?\.config\./.test(name));
  return files.some((name) => fs.readFileSync(name, "utf8").includes(word));
}

// Node has read its options by now, so it is started again with more.
function runNodeTests(job) {
  const options = [...process.execArgv, ...(process.env.NODE_OPTIONS || "").split(" ")];
  const added = [];
  if (!given(options, /^--test-reporter(=|$)/)) {
    added.push(`--test-reporter=${parseInt(process.versions.node) < 23 ? "tap" : "spec"}`);
  }
  if (!given(options, /^--test-reporter-destination/)) added.push("--test-reporter-destination=stdout");
  const reporter = require("url").pathToFileURL(path.join(__dirname, "kyro_probe_reporter.cjs"));
  added.push(`--test-reporter=${reporter}`, `--test-reporter-destination=${report}`);
  const { titles } = chosen(job);
  if (titles.length && !given(options, /^--test-name-pattern/)) {
    added.push(`--test-name-pattern=^(${titles.flat().join("|")})$`);
  }
  // The command may name a test file that the old tests do not have.
  const named = process.argv.slice(1);
  const present = job.copy ? named.filter((word) => /[*?{]/.test(word) || fs.existsSync(word)) : named;
  const words = [...process.execArgv, ...added, ...(present.length ? present : named)];
  const ended = require("child_process").spawnSync(process.execPath, words, { stdio: "inherit" });
  process.exit(ended.status === null ? 1 : ended.status);
}

function hasFailedTests() {
  return fs.existsSync(report) && /"status": ?"failed"/.test(fs.readFileSync(report, "utf8"));
}

// So that the commands after this one run too. jest sets the status in a listener of its own, so this must come last.
function exitWithZero(job) {
  const emit = process.emit;
  process.emit = function (event, ...rest) {
    const wasHeard = emit.call(this, event, ...rest);
    if (event === "exit" && (job.copy || hasFailedTests())) process.exitCode = 0;
    return wasHeard;
  };
}

function main() {
  const isNodeTest = process.execArgv.includes("--test");
  const runner = /^(jest|vitest)(\.[cm]?js)?$/.exec(path.basename(process.argv[1] || ""));
  if (!isNodeTest && !runner) return;
  const job = JSON.parse(fs.readFileSync(path.join(folder, "job.json"), "utf8"));
  process.env._KYRO_IN_A_TEST = "1";
  if (job.keepGoing) exitWithZero(job);
  if (isNodeTest) return runNodeTests(job);
  const words = (runner[1] === "jest" ? forJest : forVitest)(process.argv.slice(2), job);
  if (words) process.argv.splice(2, Infinity, ...words);
}

if (folder && !process.env._KYRO_IN_A_TEST) main();
