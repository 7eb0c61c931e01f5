/** Finds a string at rising offsets, in time linear in the text however often it is asked. */
export class Finder {
  private found = -1;

  constructor(
    private readonly text: string,
    private readonly needle: string,
  ) {}

  /** The text's length if there is no more. */
  from(offset: number): number {
    if (this.found < offset) {
      const found = this.text.indexOf(this.needle, offset);
      this.found = found < 0 ? this.text.length : found;
    }
    return this.found;
  }
}
