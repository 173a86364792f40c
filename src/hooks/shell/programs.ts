/**
 * What a program can print. `silent`: only its own arguments or facts of the machine. `reads`: the files that it names.
 * `scans`: also whatever is below the working folder. `runs`: the output of the project's own code and its dependencies.
 * `looks`: anything, but it writes no file. A program that is not listed may print and write anything.
 */
export type Kind = "silent" | "reads" | "scans" | "runs" | "looks";

const LISTS: Readonly<Record<Kind, string>> = {
  silent: `: [ arch basename bc break chmod chown clear continue deactivate declare df dirname echo exit export expr false free getconf
    groups hash hostname id jobs kill killall local lsof mkdir mktemp nproc pgrep pkill printenv printf pwd read readonly return
    rm rmdir seq set shift shopt sleep sync test touch tr trap true truncate tty type ulimit umask uname unlink unset uptime
    wait whereis which whoami yes`,
  reads: `awk base64 cat cksum cmp column comm cp cut date diff envsubst expand file fold gunzip gzip head hexdump install jq ldd less ln md5sum more mv
    nl nm objdump od patch paste readelf readlink realpath rev rsync sed sha1sum sha256sum shasum size sort stat strings strip tac tail
    tar tee uniq unzip wc xxd yq zcat zip`,
  scans: `ag cloc du egrep fd fgrep find git grep ls rg tokei tree`,
  runs: `. alembic ar astro autoconf automake autoreconf ava babel bandit bash bazel biome black bun bundle c++ c8 cargo cc clang
    clang++ clang-format clang-tidy cmake composer corepack coverage cppcheck ctest cypress dart deno django-admin docker
    docker-compose dotnet esbuild eslint flake8 flask flutter g++ gcc gdb go gofmt goimports golangci-lint govulncheck gradle
    gunicorn hadolint hatch husky isort java javac jest just knip lerna make meson mix mkdocs mocha mockgen mvn mypy next ng ninja
    node nodemon nox npm nx nyc oxlint pdm php phpunit pip pip3 pipenv pkg-config playwright pnpm podman poetry pre-commit
    prettier prisma protoc pylint pyright pytest python python3 rails rake rollup rspec rubocop ruby ruff rustc rustfmt rustup sh
    shellcheck source sphinx-build staticcheck stylelint swift tailwindcss tox ts-node tsc tsup tsx turbo uv uvicorn valgrind
    virtualenv vite vitest vue-tsc webpack xcodebuild yarn zig zsh
    air ccache changeset commitlint concurrently depcheck dlv drizzle-kit gcov gmake gofumpt gopls gotestsum jupyter lcov
    lint-staged markdownlint maturin nest nuxt nvm parcel perl pip-compile pip-sync pyenv rimraf serve sqlc sqlite3 storybook
    svelte-check swc twine typedoc wasm-pack yamllint`,
  looks: `dig host nslookup ping ps traceroute whois`,
};

export const KINDS: ReadonlyMap<string, Kind> = new Map(
  Object.entries(LISTS).flatMap(([kind, list]) => list.split(/\s+/).map((name) => [name, kind as Kind] as const)),
);

/** Programs that run the command in their arguments, each with its options that take a value. */
export const WRAPPERS: ReadonlyMap<string, RegExp> = new Map([
  ...["builtin", "command", "cross-env", "nohup", "stdbuf", "time"].map((name) => [name, /(?!)/] as const),
  ["env", /^-u$/],
  ["exec", /^-a$/],
  ["nice", /^-n$/],
  ["timeout", /^-[ks]$/],
  ["xargs", /^-[ILPdns]$/],
]);

/** Uses of a package manager that run another program, which they fetch if the project lacks it. */
export const LAUNCHES =
  /^(npx|bunx|uvx|(npm|pnpm|yarn|bun) (exec|x|dlx)|(uv|poetry|pipenv|pdm|pipx) run|uv tool run|bundle exec)(?= |$)/;

export const LAUNCH_OPTION = /^(-w|--(group|extra|python|workspace|filter))$/;

/** Uses of a listed program that print what others have published, and write nothing. */
export const LOOKS_UP =
  /^(npm|pnpm|yarn|bun|pip3?|cargo|composer|poetry|docker|podman) (-\S+ (\S+ )??)*(view|v|info|show|search|index|docs|manifest)( |$)/;
/** Those among them that tell only of this machine. */
export const LOOKS_LOCALLY = /^(pip3? show|poetry show|(docker|podman) info)( |$)/;

/** Uses that fetch and run or unpack a stranger's files. */
export const FETCHES =
  /^((npm|pnpm|yarn|bun) (create|init) [^-]|pip3? download|go run \S+@|deno .*(npm|jsr):|docker (-H|--host|--context))/;

/** Signs of the network in what a program is told to run. */
export const NETWORK = /\b(curl|wget|ssh|gh) |\b(https?|wss?|ftp):\/\//i;
/** In a setting, a loopback address is the project's own server. */
export const OWN_SERVER = /(?<==)(https?|wss?):\/\/(localhost|127\.0\.0\.1|\[::1\])(?![\w.@-]|:\d*@)/gi;
/** An address without its scheme. */
export const BARE_ADDRESS = /^([a-z0-9-]+\.)+([a-z]{2,}|\d+)(:\d+)?[/?]|^www\.|^localhost:\d+\//i;
/** A host alone is taken for an address only by a script: to a package manager, `socket.io` is a package. */
export const BARE_HOST = /^([a-z0-9-]+\.)+(com|org|net|edu|gov|info|io|dev|example)(:\d+)?$/i;
export const INTERPRETS = /^(node|tsx|ts-node|python[\d.]*|ruby|perl|php|(ba|z)?sh)$/;
/** A setting whose value only looks like an address. */
export const NAMES_ARTEFACT = /^[\w-]*(image|img|registry|tag|module|package|pkg|private|email)[\w-]*=/i;
/** Calls, in code that the line itself spells out, that open a connection or find the home folder. */
export const REACHES_OUT =
  /\b(url(open|retrieve)|(requests|httpx|axios)\.(get|post|request|stream|Session|(Async)?Client)|ClientSession|HTTPS?Connection|create_connection|fetch|WebSocket|Path\.home|homedir|expanduser)\(|\b(require\(|import\(|from )["'](node:)?(https?|net|tls)["']|\b(LWP|HTTP::Tiny|Net::HTTP|open-uri)\b|\b(env|environ|getenv|ENV)\W+(get\W+)?HOME\b/;
/** A variable that names a file or a folder, other than where tools are found or where they put things. */
export const FILE_SETTING = /^(?!\w*(PATH|PREFIX|TMP\w*|DESTDIR)=|(CC|CXX|SHELL|EDITOR|PAGER)=)\w+=(~|\.\.|\/\w)/;
export const INSTALLS = /^(g?make|cmake|meson|configure)$/;

export const GIT_LOCAL = new Set(
  `add am apply archive bisect blame branch cat-file check-ignore checkout cherry cherry-pick clean commit config count-objects
  describe diff diff-tree for-each-ref format-patch fsck gc grep help init log ls-files ls-tree merge merge-base mv notes rebase
  reflog reset restore rev-list rev-parse revert rm shortlog show show-ref stash status switch symbolic-ref tag update-index
  version worktree check-attr diff-files diff-index hash-object name-rev range-diff rerere show-branch sparse-checkout
  read-tree checkout-index update-ref var verify-commit verify-tag whatchanged write-tree`.split(/\s+/),
);
/** These reach the project's remotes, unless they are given another place. */
export const GIT_REMOTE = new Set(["fetch", "lfs", "pull", "push", "remote", "submodule"]);
export const GIT_ELSEWHERE = /:\/\/|@\S+:|^[\w-]+(\.[\w-]+)+:/;

/** Sheepfold's commands that change nothing and print no hidden text. */
export const NOT_PERSONAL = /^(--help|-h|--version|help|audit|demo|explain|labels (list|check)|serve)?( |$)/;
