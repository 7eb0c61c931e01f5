import { realpathSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Range, TextDocuments } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';

/** The editor's open files, by path. */
export class Buffers {
  readonly documents = new TextDocuments(TextDocument);

  at(path: string): TextDocument | undefined {
    const wanted = resolve(path);
    return this.documents.all().find(({ uri }) => pathOf(uri) === wanted);
  }

  /** The path under which a file is open, which a symbolic link may make another. */
  pathFor(file: string): string {
    const paths = this.documents.all().map(({ uri }) => pathOf(uri));
    if (paths.includes(resolve(file))) return resolve(file);
    const real = realPathOf(file);
    return paths.find((path) => realPathOf(path) === real) ?? resolve(file);
  }

  /** For an open file, the editor's own spelling, since editors escape different characters. */
  uriOf(path: string): string {
    return this.at(path)?.uri ?? pathToFileURL(path).href;
  }

  /** Without its line end. Lines count from 1. */
  lineAt(path: string, line: number): string | undefined {
    return this.at(path)
      ?.getText(Range.create(line - 1, 0, line, 0))
      .replace(/[\r\n]+$/, '');
  }
}

/** A buffer that has no file counts as one in the current folder, under a name of its own. */
export function pathOf(uri: string): string {
  try {
    return resolve(fileURLToPath(uri));
  } catch {
    const name = encodeURIComponent(uri);
    const extension = extname(uri.replace(/[?#].*/, ''));
    return resolve(name.endsWith(extension) ? name : name + extension);
  }
}

export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}
