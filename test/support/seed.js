import fc from 'fast-check';

// Property tests give the same cases on every run. TEST_SEED tries others.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1), numRuns: 200 });
