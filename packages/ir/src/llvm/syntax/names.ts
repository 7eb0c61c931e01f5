/** An unnamed value's number, or a name without its sigil, quotes and escapes. */
export type Name = string | number;

/** Decodes the `\5C` and `\\` escapes of a string, whose bytes are UTF-8. */
export function unescape(raw: string): string {
  if (!raw.includes('\\')) return raw;
  return raw.replace(/\\\\|(?:\\[\dA-Fa-f]{2})+/g, (escapes) => {
    if (escapes === '\\\\') return '\\';
    const bytes = Buffer.from(escapes.replaceAll('\\', ''), 'hex');
    const text = bytes.toString('utf8');
    if (!text.includes('\uFFFD')) return text;
    // Bytes that are not UTF-8 become lone surrogates, so that distinct names stay distinct.
    return Array.from(bytes, (byte) =>
      String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte),
    ).join('');
  });
}

/** Spells a name as LLVM prints it, without a sigil. */
export function spell(name: Name): string {
  if (typeof name === 'number' || /^[-a-zA-Z$._][-\w$.]*$/.test(name)) return String(name);
  return `"${name.replace(/[^ -~]|["\\]/gu, escapeCharacter)}"`;
}

/** Reads a name that a caller gives without its sigil. */
export function nameFrom(text: string): Name {
  return /^\d+$/.test(text) ? Number(text) : text;
}

function escapeCharacter(character: string): string {
  if (character === '\\') return '\\\\';
  const code = character.charCodeAt(0);
  const bytes = code >= 0xdc80 && code <= 0xdcff ? Buffer.of(code & 0xff) : Buffer.from(character);
  return bytes.toString('hex').toUpperCase().replace(/../g, '\\$&');
}
