/** Whether a carriage return alone ends lines in this text. Its first line end decides. */
export function hasBareReturns(text: string): boolean {
  const at = text.search(/[\r\n]/);
  return text[at] === '\r' && !/^\r*\n/.test(text.slice(at));
}
