// npm runs this when it installs gpuc from a git URL. It can't install a pnpm workspace, so this
// builds one with pnpm and leaves the CLI, with all that it needs, in standalone/.
import { execSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';

const underNpm = process.env.npm_config_user_agent?.startsWith('npm/') ?? false;
if (!underNpm || process.env.GPUC_PREPARING) process.exit(0);

// npm's settings for this install, such as --global, must not reach the commands below.
const isInstallSetting = (name) =>
  /^npm_config_(global|location|prefix|force|user_agent)$/i.test(name);
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !isInstallSetting(name)),
);
const { packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));

function pnpm(command) {
  execSync(`npx -y ${packageManager} ${command}`, {
    env: { ...env, GPUC_PREPARING: '1', TURBO_TELEMETRY_DISABLED: '1' },
    stdio: ['ignore', 2, 2],
  });
}

for (const folder of ['node_modules', 'standalone'])
  rmSync(folder, { recursive: true, force: true });
pnpm('install --frozen-lockfile');
// A scaffolded pass compiles against the declarations of @gpuc/ir, and is tested with the test kit.
pnpm('exec turbo run @gpuc/cli#build @gpuc/ir#types --output-logs=errors-only');
pnpm(
  '--filter @gpuc/cli deploy --prod --config.node-linker=hoisted --config.package-import-method=copy standalone',
);
for (const name of ['package.json', 'dist', 'LICENSE']) {
  cpSync(`packages/testkit/${name}`, `standalone/node_modules/@gpuc/testkit/${name}`, {
    recursive: true,
  });
}
