"""JavaScript: npm, Yarn, pnpm and Bun."""

from schemas.diligence.ecosystems import NPM
from workers.collectors.dependencies.adapter import Adapter, DependencyFileKind, Form, Lazy
from workers.collectors.dependencies.install_commands import InstallCommand
from workers.collectors.dependencies.manifest_fields import InstallHook, json_licence_fields

_VALUE_OPTIONS = (
    "--prefix", "--cwd", "--dir", "-C", "--filter", "-F", "--workspace", "-w", "--omit", "--include",
    "--only", "--cache", "--loglevel", "--store-dir", "--network-timeout", "--fetch-timeout", "--maxsockets",
    "--network-concurrency", "--fetch-retries", "--install-strategy", "--reporter", "--arch", "--platform",
)  # fmt: skip

ADAPTER = Adapter(
    NPM,
    [
        DependencyFileKind(
            "package.json",
            Lazy("npm.package_json:read_package_json"),
            mark=r'"(?:dev|peer|optional)?[dD]ependencies"\s*:\s*\{',
            installers=("npm", "yarn", "pnpm", "bun"),
        ),
        DependencyFileKind(
            "bun.lock",
            Lazy("npm.locks:read_bun_lock"),
            Form.LOCK,
            mark=r'"lockfileVersion"\s*:\s*\d+,\s*(?:"configVersion".*\s*)?"workspaces"',
            follows="package.json",
        ),
        DependencyFileKind(
            "package-lock.json",
            Lazy("npm.locks:read_package_lock"),
            Form.LOCK,
            mark=r'"lockfileVersion"\s*:',
            ignored_beside="npm-shrinkwrap.json",
            follows="package.json",
        ),
        DependencyFileKind(
            "npm-shrinkwrap.json",
            Lazy("npm.locks:read_package_lock"),
            Form.LOCK,
            binds_adopters=True,
            follows="package.json",
        ),
        DependencyFileKind(
            "pnpm-lock.yaml",
            Lazy("npm.pnpm:read_pnpm_lock"),
            Form.LOCK,
            mark=r"^lockfileVersion:",
            follows="package.json",
        ),
        DependencyFileKind(
            "yarn.lock",
            Lazy("npm.yarn:read_yarn_lock"),
            Form.LOCK,
            mark=r'^# yarn lockfile|^__metadata:|^\S+@.*:\n  version "',
            follows="package.json",
        ),
    ],
    private_names=Lazy("npm.settings:private_scopes"),
    action_runtime="node",
    launchers=("npx", "corepack"),
    licence_fields=[json_licence_fields("package.json", "bower.json", "deno.json")],
    install_hooks=[
        InstallHook("package.json", Lazy("npm.package_json:install_hooks")),
        InstallHook("binding.gyp", beside="package.json"),
    ],
    tools=r"(?:@(?:semantic-release|commitlint|changesets|eslint|typescript-eslint|playwright|types)/.*)"
    r"|(?:eslint|prettier|stylelint|markdownlint|remark|textlint|commitlint|semantic-release|conventional-changelog)(?:-.*)?"
    r"|npm|pnpm|yarn|corepack|bun|node-gyp|turbo|typescript|husky|lint-staged|cspell|doctoc|commitizen"
    r"|standard-version|release-it|all-contributors-cli|jest|mocha|cypress|pyright|vuepress|vitepress|docsify-cli"
    r"|(?:tailwindcss|postcss|autoprefixer|sass|webpack|vite|esbuild|rollup|gulp|grunt)(?:-.*)?",
    install_commands=[
        InstallCommand(
            r"(?:npm|pnpm|bun) (?:install|i|add)|yarn (?:global )?add",
            r"(?P<name>(?:@[\w.-]+/)?[A-Za-z0-9][\w.-]*)(?:@(?P<version>\d+\.\d+\.\d[\w.+-]*)|@[^:/]*)?",
            _VALUE_OPTIONS,
        )
    ],
)
