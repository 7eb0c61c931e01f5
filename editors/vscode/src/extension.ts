// Starts `gpuc lsp --stdio`, which does all the work.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commands, languages, window, workspace, type ExtensionContext } from 'vscode';
import { LanguageClient, State } from 'vscode-languageclient/node';

let client: LanguageClient | undefined;

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  const restart = async (): Promise<void> => {
    await deactivate();
    await startIfNeeded();
  };
  subscriptions.push(
    commands.registerCommand('gpuc.restart', restart),
    workspace.onDidOpenTextDocument(startIfNeeded),
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('gpuc') && restart(),
    ),
  );
  await startIfNeeded();
}

export async function deactivate(): Promise<void> {
  const last = client;
  client = undefined;
  if (last?.state === State.Running) await last.stop();
}

/** VS Code has no language for these files, so they are picked by name. */
async function startIfNeeded(): Promise<void> {
  const settings = workspace.getConfiguration('gpuc');
  const documentSelector = [{ scheme: 'file', pattern: settings.get<string>('files', '') }];
  const isNeeded = workspace.textDocuments.some((open) => languages.match(documentSelector, open));
  if (client !== undefined || !isNeeded) return;
  const chosen = settings.get<string[]>('command', []);
  const [command, ...first] = chosen.length > 0 ? chosen : installedCommand();
  const args = [...first, 'lsp', '--stdio', ...settings.get<string[]>('flags', [])];
  client = new LanguageClient('gpuc', 'gpuc', { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(`Can't start '${command}'. Install gpuc, or set gpuc.command.`);
  }
}

function installedCommand(): string[] {
  const own = (workspace.workspaceFolders ?? [])
    .map(({ uri }) => join(uri.fsPath, 'node_modules/@gpuc/cli/bin/run.js'))
    .find((path) => existsSync(path));
  return own === undefined ? ['gpuc'] : ['node', own];
}
