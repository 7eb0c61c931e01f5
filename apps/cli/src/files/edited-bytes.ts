import { encodeText, type Encoding, type PipelineResult } from '@gpuc/ir';

/** The content of a file, in consecutive parts. */
export type Pieces = readonly Uint8Array[];

const ASCII = /^[\t-~]*$/;

/**
 * A run's output, in its input's encoding. Where each character of the input is one byte, the
 * pieces are views of the input, which spares a large text from being joined and encoded.
 */
export function editedBytes(
  { splices, module }: PipelineResult,
  output: string,
  encoding: Encoding,
  original: Uint8Array,
): Pieces {
  const added = splices?.map(({ text }) => text).join('') ?? '';
  if (!splices || module?.source.text.length !== original.length || !ASCII.test(added)) {
    return [encodeText(output, encoding)];
  }
  const source = new Uint8Array(original.buffer, original.byteOffset, original.length);
  const additions = new TextEncoder().encode(added);
  const pieces: Uint8Array[] = [];
  let copied = 0;
  let used = 0;
  for (const { start, end, text } of splices) {
    pieces.push(source.subarray(copied, start), additions.subarray(used, (used += text.length)));
    copied = end;
  }
  pieces.push(source.subarray(copied));
  return pieces;
}

const CHUNK_SIZE = 2 ** 18;

/** The same bytes in few parts. Each is valid only until the next is asked for. */
export function* inChunks(pieces: Pieces): Generator<Uint8Array> {
  if (pieces.length === 1) return yield* pieces;
  const chunk = new Uint8Array(CHUNK_SIZE);
  let size = 0;
  for (const piece of pieces) {
    if (size + piece.length > CHUNK_SIZE) {
      yield chunk.subarray(0, size);
      size = 0;
    }
    if (piece.length > CHUNK_SIZE) yield piece;
    else {
      chunk.set(piece, size);
      size += piece.length;
    }
  }
  yield chunk.subarray(0, size);
}
