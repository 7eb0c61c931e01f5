/** Spelled `name` or `no-name` in a pipeline. */
export interface FlagOption {
  readonly type: 'flag';
  readonly summary: string;
  readonly default: boolean;
}

export interface IntegerOption {
  readonly type: 'integer';
  readonly summary: string;
  /** Without one, the option's value is undefined unless it is given. */
  readonly default?: number;
  readonly minimum?: number;
  readonly maximum?: number;
}

export interface StringOption {
  readonly type: 'string';
  readonly summary: string;
  readonly default?: string;
  readonly choices?: readonly string[];
}

export type Option = FlagOption | IntegerOption | StringOption;
export type OptionSchema = Readonly<Record<string, Option>>;

export type OptionValue<O extends Option> = O extends FlagOption
  ? boolean
  : | (O extends IntegerOption ? number : string)
    | (O extends { default: unknown } ? never : undefined);

export type OptionValues<Schema extends OptionSchema> = {
  readonly [Name in keyof Schema]: OptionValue<Schema[Name]>;
};
