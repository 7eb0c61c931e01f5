const [SPACE, COMMA, MINUS, BAR, OPEN, CLOSE, COLON, DOT] = [...' ,-|[]:.'].map(codeOf);
const [ZERO, NINE, A, F, S, V, X] = [...'09afsvx'].map(codeOf);

/** The digits of an outline. */
const [CONSTANT, VECTOR, SCALAR, VCC, BASE] = [1, 2, 3, 4, 5];
const MOST_OPERANDS = 8;

function codeOf(character: string): number {
  return character.charCodeAt(0);
}

/**
 * What each operand in assembly text is, from `start` on, as one number: a constant, a vector
 * register, an SGPR or vcc. Instructions with one opcode and one outline are of one kind, which is
 * far cheaper to learn this way than by decoding them. 0 if the text has anything else.
 */
export function outlineOf(text: string, start: number): number {
  const { length } = text;
  if (text.charCodeAt(start) > SPACE) return 0;
  let outline = 0;
  let count = 0;
  /** The operand that is being read; 0 between two. */
  let operand = 0;
  for (let at = start; at < length; at++) {
    const code = text.charCodeAt(at);
    const isDigit = code >= ZERO && code <= NINE;
    if (operand !== 0) {
      const isInNumber = isDigit || code === OPEN || code === COLON || code === CLOSE;
      if (code === BAR || (operand !== VCC && isInNumber)) continue;
      if (code === COMMA) operand = 0;
      else if (operand !== CONSTANT || !(code === X || code === DOT || (code >= A && code <= F)))
        return 0;
    } else if (code > SPACE && code !== MINUS && code !== BAR) {
      const next = at + 1 < length ? text.charCodeAt(at + 1) : 0;
      const isNumbered = next === OPEN || (next >= ZERO && next <= NINE);
      if (isDigit) operand = CONSTANT;
      else if (isNumbered && code === S) operand = SCALAR;
      else if (isNumbered && (code === V || code === A)) operand = VECTOR;
      else if (text.startsWith('vcc', at)) operand = VCC;
      if (operand === 0 || ++count > MOST_OPERANDS) return 0;
      if (operand === VCC) at += 2;
      outline = outline * BASE + operand;
    }
  }
  return outline;
}
