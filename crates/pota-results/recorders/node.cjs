// Records what each test of jest, vitest or `node --test` did. `records.rs` describes the format.
//
// NODE_OPTIONS makes every Node process of a check load this file. It adds no reporter, because
// that would replace the project's own. No error in here may reach the runner.
'use strict';

const { existsSync, readFileSync, realpathSync, writeFileSync } = require('fs');
const path = require('path');
// Tests can replace globals.
const { stringify } = JSON;

function harmless(action) {
  return function (...values) {
    try {
      return action.apply(this, values);
    } catch (_) {
      // Without a record, pota reads the output instead.
      return undefined;
    }
  };
}

// The processes that tests start get the environment that they would have without pota.
function restoreEnvironment() {
  const variables = JSON.parse(readFileSync(path.join(__dirname, 'variables'), 'utf8'));
  for (const [name, added] of Object.entries(variables)) {
    const value = process.env[name] || '';
    const at = value.indexOf(added);
    if (value === added) {
      delete process.env[name];
    } else if (at >= 0) {
      process.env[name] = value.slice(0, at) + value.slice(at + added.length + 1);
    }
  }
}

// Starts a record. `describe` gives its last form when the process ends.
function record(runner, describe) {
  const name = `${String(Date.now() * 1000).padStart(20, '0')}-${process.pid}.json`;
  const folder = process.cwd();
  const write = (fields) =>
    writeFileSync(path.join(__dirname, name), stringify({ runner, folder, ...fields }));
  write({ state: 'stopped' });
  process.on('exit', harmless((code) => write(describe(code))));
}

function entry(file, titles, status, isLoadError = false) {
  const name = titles.length > 0 ? titles[titles.length - 1] : path.basename(file);
  return { file, titles, name, status, is_load_error: isLoadError };
}

function describeJest(results) {
  const tests = [];
  for (const file of results.testResults) {
    // Several projects can run the same file.
    const project = file.displayName ? [file.displayName.name || file.displayName] : [];
    for (const test of file.testResults) {
      const status = ['passed', 'failed'].includes(test.status) ? test.status : 'skipped';
      tests.push(entry(file.testFilePath, [...project, ...test.ancestorTitles, test.title], status));
    }
    if (file.testExecError) tests.push(entry(file.testFilePath, [], 'failed', true));
  }
  const isComplete = results.testResults.length >= results.numTotalTestSuites;
  return {
    state: isComplete ? 'complete' : results.numFailedTestSuites > 0 ? 'stopped' : 'running',
    has_other_failure: Boolean(results.runExecError),
    tests,
  };
}

// Jest gathers a run's results in one object, which it gets from `@jest/test-result`.
function watchJest() {
  if (process.argv.includes('--listTests')) {
    record('jest', () => ({ state: 'stopped' }));
    return;
  }
  const Module = require('module');
  const load = Module._load;
  let isRecording = false;
  Module._load = function (request, parent) {
    const loaded = load.apply(this, arguments);
    const isForCore = /@jest[\\/]core[\\/]/.test((parent && parent.filename) || '');
    if (request !== '@jest/test-result' || !isForCore) return loaded;
    const makeEmptyAggregatedTestResult = () => {
      const results = loaded.makeEmptyAggregatedTestResult();
      if (!isRecording) harmless(record)('jest', () => describeJest(results));
      isRecording = true;
      return results;
    };
    return { ...loaded, makeEmptyAggregatedTestResult };
  };
}

function describeVitest(vitest) {
  const tests = [];
  let state = 'complete';
  const visit = (file, task, titles) => {
    const result = task.result || {};
    if (task.tasks) {
      // The error of a file or a suite comes from loading it, or from one of its hooks.
      if (result.state === 'fail' && (result.errors || []).length > 0) {
        tests.push(entry(file.filepath, titles, 'failed', true));
      } else if (task === file && !task.result && task.mode === 'run') {
        state = 'stopped';
      }
      for (const child of task.tasks) visit(file, child, [...titles, child.name]);
    } else if (result.state === 'pass') {
      tests.push(entry(file.filepath, titles, task.fails ? 'xfailed' : 'passed'));
    } else if (result.state === 'fail') {
      tests.push(entry(file.filepath, titles, 'failed'));
    } else if ([task.mode, result.state].some((word) => word === 'skip' || word === 'todo')) {
      tests.push(entry(file.filepath, titles, 'skipped'));
    } else {
      state = 'stopped';
    }
  };
  for (const file of vitest.state.getFiles()) {
    visit(file, file, file.projectName ? [file.projectName] : []);
  }
  const { bail, dangerouslyIgnoreUnhandledErrors } = vitest.config;
  if (bail && tests.some((test) => test.status === 'failed')) state = 'stopped';
  const hasErrors = vitest.state.getUnhandledErrors().length > 0;
  return { state, tests, has_other_failure: hasErrors && !dangerouslyIgnoreUnhandledErrors };
}

// Each of vitest's own reporters is handed the object that holds the results.
async function watchVitest(folder) {
  const load = (name) => import(require('url').pathToFileURL(path.join(folder, 'dist', name)));
  const reporters = (await load('node.js')).ReportersMap || (await load('reporters.js')).ReportersMap;
  let isRecording = false;
  for (const { prototype } of Object.values(reporters)) {
    const { onInit } = prototype;
    prototype.onInit = function (vitest) {
      if (!isRecording) harmless(record)('vitest', () => describeVitest(vitest));
      isRecording = true;
      return onInit && onInit.apply(this, arguments);
    };
  }
}

// `node --test` runs each file in a process, which sends its events through its standard output.
function watchNodeTestFile(file) {
  const { deserialize } = require('v8');
  const tests = [];
  const titles = [];
  let hasOtherFailure = false;
  let hasEnded = false;
  let unfinished = 0;
  const read = harmless((chunk) => {
    // An event is a header of two bytes, a length of four, and the serialized value.
    if (!Buffer.isBuffer(chunk) || chunk[0] !== 0xff) return;
    const { type, data } = deserialize(chunk.subarray(6));
    if (type === 'test:enqueue') unfinished += 1;
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:diagnostic' && /^(Error|Warning): .*(activity|test ended)/.test(data.message)) {
      hasOtherFailure = true;
    }
    if (type !== 'test:pass' && type !== 'test:fail') return;
    unfinished -= 1;
    const own = [...titles.slice(0, data.nesting), data.name];
    const { type: kind, error } = data.details;
    const isExcused = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
    if (kind !== 'suite' || data.skip) {
      const status = type === 'test:pass' ? 'passed' : 'failed';
      tests.push(entry(file, own, data.todo ? 'xfailed' : isExcused ? 'skipped' : status));
    } else if (type === 'test:fail' && !isExcused && !isCausedBySubtests(error)) {
      tests.push(entry(file, own, 'failed', true));
    }
  });
  const { write } = process.stdout;
  process.stdout.write = function (chunk) {
    read(chunk);
    return write.apply(this, arguments);
  };
  process.once('beforeExit', () => (hasEnded = true));
  record('node', (exitCode) => {
    const code = exitCode || process.exitCode;
    if (code && !tests.some((test) => test.status === 'failed') && !hasOtherFailure) {
      tests.push(entry(file, [], 'failed', true));
    } else if (tests.length === 0 && !code && isPlainScript(file, hasEnded)) {
      tests.push(entry(file, [], 'passed'));
    }
    let state = 'complete';
    if (!hasEnded && unfinished > 0) state = mayExitOnPurpose(file) ? 'stopped' : 'running';
    return { state, tests, has_other_failure: hasOtherFailure };
  });
}

// Some suites end their process after the last test, which loses the events that were still to go.
function mayExitOnPurpose(file) {
  return process.execArgv.includes('--test-force-exit') || /\bafter\(/.test(readFileSync(file, 'utf8'));
}

// The error is serialized once more, in a form that only Node's internals read.
function isCausedBySubtests(error) {
  return Buffer.from(error).includes('subtestsFailed');
}

// Node counts a file with no tests as one test, which is right for a script of bare assertions.
function isPlainScript(file, hasEnded) {
  const source = readFileSync(file, 'utf8');
  return !source.includes('node:test') && (hasEnded || /assert|expect|throw|exit\([^0)]/.test(source));
}

harmless(() => {
  const isEnabled = (process.env.NODE_OPTIONS || '').includes(path.basename(__dirname));
  if (!isEnabled || !process.argv[1] || !require('worker_threads').isMainThread) return;
  const script = existsSync(process.argv[1]) ? realpathSync(process.argv[1]) : process.argv[1];
  if (process.env.NODE_TEST_CONTEXT === 'child-v8') {
    restoreEnvironment();
    watchNodeTestFile(script);
  } else if (/\/(jest|jest-cli)\/bin\/jest(\.js)?$|\/react-scripts\/scripts\/test\.js$/.test(script)) {
    restoreEnvironment();
    watchJest();
  } else if (script.endsWith('/vitest/vitest.mjs')) {
    restoreEnvironment();
    setImmediate(() => watchVitest(path.dirname(script)).catch(() => {}));
  }
})();
