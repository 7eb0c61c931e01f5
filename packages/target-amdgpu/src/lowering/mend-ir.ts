/**
 * MIR finds a function in the IR by its name, so one that has only a number gets a name, in the
 * form that llc gives such symbols. So do the other numbered globals, or the two would clash.
 */
export function nameNumberedFunctions(ir: string): string {
  if (!/@\d+\(/.test(ir) || !/^\s*define [^@\n]*@\d+\(/m.test(ir)) return ir;
  return ir.replace(/"[^"]*"|;.*|@(\d+)\b/g, (text, number: string | undefined) =>
    number === undefined ? text : `@__unnamed_${Number(number) + 1}`,
  );
}
