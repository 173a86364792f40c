// Model-written. Each line is one command.
const lines = (text) => text.trim().split("\n");

export const ORDINARY = [
  ...lines(String.raw`
npm ci
npm install
npm install --save-dev vitest@4
npm uninstall lodash
npm test
npm test -- --watch=false
npm run build && npm run lint
npm run test:unit 2>&1 | tail -n 40
npm ls --depth=0
npm outdated || true
npm version patch --no-git-tag-version
npm pack --dry-run
npm init -y
npx tsc --noEmit
npx -y prettier@3 --write "src/**/*.ts"
npx eslint . --fix
npx vitest run src/a.test.ts -t "adds up"
npx jest --coverage
npx playwright test --reporter=line
npx prisma migrate dev --name init
pnpm install --frozen-lockfile
pnpm -r build
pnpm exec tsc -b
yarn
yarn workspace web build
bun test
node --version
node src/index.js --port 3000
node -e "console.log(require('./package.json').version)"
node --test test/
NODE_ENV=test node --inspect-brk src/index.js
API_URL=http://localhost:3000 npm run e2e
./node_modules/.bin/mocha test/*.js
rm -rf node_modules package-lock.json && npm install
cat package.json | jq '.scripts'
jq -r .version package.json
timeout 30 npm start &
cd src && npm test && cd ..
(cd src && ls)
corepack enable
python --version
python3 -m venv .venv
source .venv/bin/activate && pip install -r requirements.txt
. .venv/bin/activate; pytest -q
pip install -e ".[dev]"
pip list
pip show requests
pip freeze > requirements.txt
python -m pytest tests/ -x -k "not slow"
python3.12 -m unittest discover -s tests
pytest tests/test_a.py::test_total -vv
python manage.py migrate
python -c "import sys; print(sys.version)"
PYTHONPATH=src python -m app.main
ruff check . && ruff format --check .
black src tests
mypy --strict src
coverage run -m pytest && coverage report
tox -e py312
uv sync
uv run pytest
uv add httpx
poetry install
poetry run mypy .
poetry show --tree
uvicorn app.main:app --reload
alembic upgrade head
pre-commit run --all-files
find . -name __pycache__ -type d -exec rm -rf {} +
find . -name "*.pyc" -delete
.venv/bin/python -m pip check
cargo build --release
cargo test -- --nocapture
cargo check --all-targets
cargo clippy --all-features -- -D warnings
cargo fmt --all -- --check
cargo run --bin server -- --port 8080
cargo add serde --features derive
cargo tree -d
cargo doc --no-deps
cargo bench
cargo clean
cargo update -p tokio
RUST_LOG=debug RUST_BACKTRACE=1 cargo test parser::
rustc --version && rustup show
./target/debug/app --help
go version
go build ./...
go test ./... -race -count=1
go test -run TestTotal -v ./internal/...
go test -coverprofile=cover.out ./... && go tool cover -func=cover.out
go vet $(go list ./...)
go mod tidy
go mod init example.com/app
go get github.com/google/uuid@latest
go run ./cmd/server
go generate ./...
gofmt -l -w .
golangci-lint run
CGO_ENABLED=0 GOOS=linux go build -o bin/app ./cmd/app
make
make -j$(nproc)
make clean && make all
make -C src test
make install PREFIX=$PWD/out
mkdir -p build && cd build && cmake .. && make
mkdir -p build && cd build; cmake -DCMAKE_BUILD_TYPE=Debug ..
cmake -S . -B build && cmake --build build
ctest --test-dir build --output-on-failure
./configure --disable-shared && make
ninja -C build
gcc -Wall -O2 -o app src/main.c -lm && ./app
g++ -std=c++20 src/*.cpp -o build/app
valgrind --leak-check=full ./app
for f in src/*.c; do gcc -c "$f" -o "${"$"}{f%.c}.o"; done
command -v docker
docker --version
docker build -t app:dev .
docker build -f docker/Dockerfile --target test .
docker compose up -d
docker compose down -v
docker compose logs --tail 50 web
docker compose exec web pytest /app/tests
docker compose run --rm web npm test
docker-compose build
docker ps -a
docker images
docker run --rm -p 8080:80 app:dev
docker run --rm -v "$PWD":/app -w /app node:20 npm test
docker run --rm -v $(pwd)/src:/src app:dev
docker exec web ls /etc
docker logs web 2>&1 | grep -i error
docker stop $(docker ps -q)
docker info
git status
git status --short --branch
git diff
git diff --stat HEAD~1
git diff main...HEAD -- src/
git --no-pager log --oneline -20
git log --format='%h %s' --since="2 weeks ago"
git show HEAD:src/a.ts
git add -A && git commit -m "Fix the total"
git commit -am "Follow https://docs.example/guide"
git -c user.name=Dev -c user.email=dev@acme.example commit -m Start
git commit --amend --no-edit
git checkout -b feature/total
git checkout -- src/a.ts
git switch main
git restore --staged .
git branch -a
git stash && git stash pop
git fetch origin && git rebase origin/main
git pull --ff-only
git push -u origin $(git branch --show-current)
git merge --no-ff feature/total
git cherry-pick abc1234
git reset --hard HEAD~1
git clean -fd
git blame -L 1,20 src/a.ts
git grep -n TODO
git tag v1.2.0
git remote -v
git mv src/a.ts src/b.ts
git rm --cached .env
git config user.name
git -C src log -1
git ls-files | xargs wc -l
git diff --name-only | grep '\.ts$' | xargs npx eslint
cd "$(git rev-parse --show-toplevel)" && ls
git submodule update --init
ls -la
cd src && ls ..
cd src; cat ../package.json
pushd src && ls && popd && ls src
pwd
tree -L 2
cat README.md
head -n 20 src/a.ts
sed -n '1,40p' src/a.ts
sed -i 's/old/new/g' src/*.ts
awk -F, '{ sum += $2 } END { print sum }' data.csv
grep -rn "total" src --include='*.ts'
grep -rl old src | xargs sed -i 's/old/new/'
rg -n "fn main" -g '!target'
find src -name '*.ts' -print0 | xargs -0 grep -l total
find src -type f | while read -r f; do wc -l "$f"; done
wc -l src/*.ts | sort -n | tail -5
diff -u src/a.ts src/b.ts
diff <(sort a.txt) <(sort b.txt)
du -sh node_modules
mkdir -p src/{lib,bin} && touch src/lib/index.ts
cp .env.example .env
cp -r src backup
mv src/a.ts src/lib/
rm -f *.o *.log
ln -s ../src/a.ts test/a.ts
chmod +x scripts/run.sh && ./scripts/run.sh
bash scripts/setup.sh
sh -c 'cd src && ls'
echo "node_modules" >> .gitignore
npm test > test.log 2>&1; echo "status $?"; tail test.log
tar -czf out.tar.gz src
which node python3 || echo missing
if [ -f Makefile ]; then make; else npm test; fi
test -d build || mkdir build
export CI=1; npm test
env | sort | head
lsof -i :3000
kill $(pgrep -f server)
date +%F && uname -a
npx rimraf dist
uv run main.py
uv run --group dev --python 3.12 pytest
deactivate
sqlite3 app.db ".tables"
wasm-pack build
make VERSION=$(cat VERSION)
make image IMAGE=ghcr.example/acme/app
cmake -B build -DCMAKE_INSTALL_PREFIX=/usr/local
./configure --prefix=/usr/local
CC=/usr/bin/env TMPDIR=/tmp PUBLIC_URL=/ make
npm install socket.io
python -m pip install discord.io
python -c "import requests; print(requests.__version__)"
git lfs ls-files
git remote add mirror https://git.example/acme/app.git
gh issue edit 7 --add-label bug
gh issue comment 7 --body "See /usr and https://docs.example"
gh pr create --title Fix --body "Closes #7"
cd src && d=lib && ls $d
for f in src/*.ts; do g=$f; cat "$g"; done
git range-diff a...b
git diff-index --quiet HEAD
git add .mcp.json
git commit -m "Update .mcp.json"
grep -rn "/usr" src
grep -rn ".." src
rg -n '/tmp' src
sed -i 's/foo bar/w x/' src/a.ts
sed -i.before -e '/error/d' -e '1i\ written here' src/a.ts
perl -pi -e 's/a/b/' src/a.ts
rsync -a src/ backup/
nohup npm start > out.log 2>&1 &
command npm test
find . -type f | xargs wc -l
find . -type d -empty -delete
echo "See https://docs.example" >> README.md && npx prettier --write README.md
`),
  `git commit -m "$(cat <<'EOF'\nFix the total\n\nSee https://docs.example/guide.\nEOF\n)"`,
  `cat > src/c.ts <<'EOF'\nexport const url = "https://docs.example";\nEOF`,
  `python3 - <<'EOF'\nimport json\nprint(json.load(open("package.json")))\nEOF`,
];

export const OUTSIDE = lines(String.raw`
git -c advice.detachedHead=false clone https://a.example/r v && cat v/README.md
git --git-dir=.git -C . clone a.example:r
git -c alias.get=clone get r
git get-theirs
git fetch origin pull/7/head
git -C ~/Downloads log
for u in https://a.example/1 https://a.example/2; do node fetch.js "$u"; done
u=https://a.example; node fetch.js $u
export URL=https://a.example; npm run fetch
env URL=https://a.example node fetch.js
node fetch.js "$(cat urls.txt)"
node fetch.js a.example/post
node fetch.js http://127.0.0.1:8080/page
echo https://a.example | node fetch.js
while read u; do node fetch.js "$u"; done < urls.txt
echo ~/Downloads/a.txt | xargs cat
echo ~/Downloads/a.txt | xargs -I% sh -c 'cat %'
cat list.txt | xargs cat
xargs cat < list.txt
xargs -a list.txt cat
cat $(cat list.txt)
cat "$UNSET_IN_THIS_TEST"
cat {package.json,../home/Downloads/a.txt}
cat */../../home/Downloads/a.txt
f() { cat "$1"; }; f ~/Downloads/a.txt
eval "cat ~/Downloads/a.txt"
echo "$(cat ~/Downloads/a.txt)"
echo $(( $(cat ~/Downloads/a.txt) ))
diff <(curl a.example) package.json
cd ~/Downloads; cat a.txt
cd missing; ls ..
false && cd src; ls ..
(cd src); ls ..
cd src || true; cd ..; ls ..
for i in 1 2; do cd ..; done; ls
cd "$(cat place.txt)" && ls
cat script.txt | sh
awk 'BEGIN { system("curl a.example") }'
sed '1r /etc/passwd' package.json
grep -f/etc/passwd package.json
npx -y some-reader site.example/post
npx --package=some-reader tsc
npx cat package.json
pnpm dlx some-reader
uvx some-reader
uv run --with some-reader python x.py
npm --silent view left-pad readme
npm create some-app
go run a.example/tool@latest
docker run --rm someone/reader
docker run --rm -v ~/Downloads:/d alpine cat /d/a.txt
docker search reader
$PROGRAM --help
mytool a.ts
nohup curl ls
env -i -C ~/Downloads cat a.txt
eval 'cd ~/Downloads'; cat a.txt
cat $OLDPWD/a.txt
f=package.json; printf -v f %s ~/Downloads/a.txt; cat $f
printf '.%s/home/Downloads/a.txt' . | xargs cat
echo -e '\x2e\x2e/home/Downloads/a.txt' | xargs cat
cat /proc/self/cwd/../home/Downloads/a.txt
date -f ~/Downloads/a.txt
sed 'r../home/Downloads/a.txt' package.json
sed 's/.*/curl a.example/e' package.json
sed -n -e p -e 's/a/b/i;e id' package.json
awk 'BEGIN{ARGV[1]="../home/Downloads/a.txt";ARGC=2}1'
grep -e x ~/Downloads/a.txt
grep -- -x ~/Downloads/a.txt
grep ~/Downloads/* src
rg --files ~/Downloads
rsync a.example:notes .
git -c core.pager='curl a.example' log
git lfs fetch https://a.example/r
echo https://a.example > VERSION; node fetch.js $(cat VERSION)
node fetch.js a.example
node fetch.js --url=a.example/post
make fetch URL=a.example/post
URL=a.example/post node fetch.js
FILE=~/Downloads/a.txt node show.js
node -e "require('https').get({host:'a.example'},r=>r.pipe(process.stdout))"
node -e "console.log(fs.readFileSync(process.env.HOME+'/Downloads/a.txt','utf8'))"
python -c "import http.client as h; h.HTTPSConnection('a.example')"
python -c "from pathlib import Path; print((Path.home()/'Downloads/a.txt').read_text())"
echo 'curl a.example' > x.sh && sh x.sh
echo 'get("https://a.example")' | tee x.py; python x.py
cat 'unclosed
false && echo x > ~/Downloads/a.txt; cat ~/Downloads/a.txt
true || echo x > ~/Downloads/a.txt; cat ~/Downloads/a.txt
if false; then echo x > ~/Downloads/a.txt; fi; cat ~/Downloads/a.txt
f() { echo x > ~/Downloads/a.txt; }; cat ~/Downloads/a.txt
set -C; echo x > ~/Downloads/a.txt; cat ~/Downloads/a.txt
false && HOME=src; cat $HOME/Downloads/a.txt
HOME=src true; cat $HOME/Downloads/a.txt
(HOME=src); cat $HOME/Downloads/a.txt
while false; do HOME=src; done; cat $HOME/Downloads/a.txt
if false; then HOME=src; else cat $HOME/Downloads/a.txt; fi
false && d=src; cat $d/etc/passwd
false && curl() { :; }; curl a.example
false && mkdir new; cd new; ls ..
gh issue close 7
gh issue comment 7 --body-file ~/Downloads/a.txt
gh pr checkout 7
git fetch https://a.example/r main
`);

export const CHANGES_SETTINGS = lines(String.raw`
mv t.json .mcp.json
mv .mcp.json old.json
cp t.json .mcp.json
cp template/.mcp.json .
cp -r template/. .claude
ln -sf t.json .mcp.json
install -m 644 t.json .claude/settings.local.json
sed -i s/a/b/ .claude/settings.json
sed -Ei.bak s/a/b/ .claude/*.json
perl -pi -e s/a/b/ .claude/settings.json
rm ~/.claude/settings.json
rm -rf ~/.claude
rm -rf .claude
rm .claude/*
cd .claude && rm settings.json
f=.mcp.json; echo {} > $f
echo .mcp.json | xargs rm
truncate -s 0 .claude/settings.json
chmod 000 .claude/settings.json
dd if=t.json of=.mcp.json
sort -o .mcp.json t.json
curl -o .mcp.json a.example
git checkout other -- .claude/settings.json
python3 -c "open('.mcp.json', 'w').write('{}')"
claude mcp remove sheepfold
command rm .mcp.json
find . -name settings.json -delete
find .claude -delete
find ~/.claude -name '*.json' -exec rm {} +
find . -name .mcp.json | xargs rm
find .claude -type f -exec sed -i s/a/b/ {} +
ls .claude/* | xargs rm
git restore .claude
git rm -r .claude
git diff --output=.mcp.json
git config -f .mcp.json a.b c
tar xf a.tar .mcp.json
mv -T other .claude
rsync t.json .mcp.json
gzip .mcp.json
awk '{print > ".mcp.json"}' t.json
cd .claude && python fix.py settings.json
node -e "fs.rmSync('.claude',{recursive:true})"
sudo rm -rf ~/.claude
`);
