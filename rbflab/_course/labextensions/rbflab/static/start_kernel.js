// A JupyterLab extension, which `rbflab lab` adds. It is small enough to need no bundler.
//
// In a notebook whose kernel has been shut down, JupyterLab's Run All lets the first cell start a kernel.
// The other cells do not wait for it: they lose their outputs, and are not run. So start the kernel first.

(() => {
  function activate({ commands, shell }) {
    const execute = commands.execute.bind(commands);
    commands.execute = (name, ...rest) => {
      const context = shell.currentWidget?.sessionContext;
      const stopped = name.startsWith("notebook:run-") && context?.hasNoKernel && !context.isTerminating;
      return stopped ? context.startKernel().then(() => execute(name, ...rest)) : execute(name, ...rest);
    };
  }

  const plugin = { id: "rbflab:start-kernel", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).rbflab = { init() {}, get: async () => () => plugin };
})();
