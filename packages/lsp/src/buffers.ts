import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { TextDocuments } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';

/** The editor's open files, by path. */
export class Buffers {
  readonly documents = new TextDocuments(TextDocument);

  at(path: string): TextDocument | undefined {
    const wanted = resolve(path);
    return this.documents.all().find(({ uri }) => pathOf(uri) === wanted);
  }

  /** For an open file, the editor's own spelling, since editors escape different characters. */
  uriOf(path: string): string {
    return this.at(path)?.uri ?? pathToFileURL(path).href;
  }
}

/** A buffer that has no file yet counts as one in the current folder. */
export function pathOf(uri: string): string {
  try {
    return resolve(fileURLToPath(uri));
  } catch {
    return resolve(uri.replace(/.*[:/]/, '') || 'untitled');
  }
}
