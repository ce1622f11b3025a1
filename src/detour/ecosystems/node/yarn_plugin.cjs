// For one install of Detour's. Yarn would write back every package.json as it first read it, over
// any save since, and would delete the archives that the project keeps and no longer uses.
module.exports = {
  name: "detour",
  factory(require) {
    const { Project, Workspace } = require("@yarnpkg/core");
    Workspace.prototype.persistManifest = async () => {};
    Project.prototype.cacheCleanup = async () => null;
    return {};
  },
};
