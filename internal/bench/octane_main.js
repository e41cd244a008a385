// Every engine does the same work: a tenth of each benchmark's own fixed number of iterations.
// A benchmark that fails its check throws.
(function () {
  // NavierStokes keeps its checksum on `this`, which strict code does not supply.
  if (typeof checkResult === "function") checkResult = checkResult.bind({});

  var elapsed = 0;
  BenchmarkSuite.suites.forEach(function (suite) {
    BenchmarkSuite.ResetRNG();
    suite.benchmarks.forEach(function (benchmark) {
      benchmark.Setup();
      var start = Date.now();
      for (var i = 0; i < benchmark.deterministicIterations / 10; i++) benchmark.run();
      elapsed += Date.now() - start;
      benchmark.TearDown();
    });
  });
  var write = typeof print === "function" ? print : console.log;
  write("elapsed_ms: " + elapsed);
})();
