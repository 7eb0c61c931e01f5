import { encodeText, type Encoding, type PipelineResult } from '@gpuc/ir';

const ASCII = /^[\t-~]*$/;

/**
 * The bytes of a run's output, in its input's encoding. Where each character of the input is one
 * byte, they are copied from the input, which spares a large text from being joined and encoded.
 */
export function editedBytes(
  { splices, module }: PipelineResult,
  output: string,
  encoding: Encoding,
  original: Uint8Array,
): Uint8Array {
  const isBytewise = module?.source.text.length === original.length;
  if (!isBytewise || !splices?.every(({ text }) => ASCII.test(text))) {
    return encodeText(output, encoding);
  }
  if (splices.length === 0) return original;
  const bytes = Buffer.allocUnsafeSlow(output.length);
  let copied = 0;
  let size = 0;
  for (const { start, end, text } of splices) {
    bytes.set(original.subarray(copied, start), size);
    size += start - copied;
    size += bytes.write(text, size, 'latin1');
    copied = end;
  }
  bytes.set(original.subarray(copied), size);
  return bytes;
}
