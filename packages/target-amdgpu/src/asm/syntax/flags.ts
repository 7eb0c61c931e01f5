export const FLAG =
  /^(?:no)?(?:glc|slc|dlc|sc[01]|nt|nv|lds|gds|offen|idxen|addr64|tfe|lwe|da|unorm|r128|[ad]16|clamp|high|compr|done|vm|row_en)$/;
/** Words that stand where a symbol might. */
export const KEYWORD =
  /^(?:attr\d+\.[xyzw]|(?:no)?(?:scale_offset|swz|matrix_[ab]_reuse)|row(?:_half)?_mirror)$/;

export function isKnownFlag(word: string): boolean {
  return FLAG.test(word) || KEYWORD.test(word);
}
