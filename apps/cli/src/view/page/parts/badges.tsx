import type { JSX } from 'preact';
import { counted } from '../../../output/text.js';
import type { Tally } from '../../data.js';

export function Badges({ errors, warnings, changes }: Tally): JSX.Element {
  return (
    <>
      {errors > 0 && <span class="badge error">{counted(errors, 'error')}</span>}
      {warnings > 0 && <span class="badge warning">{counted(warnings, 'warning')}</span>}
      {changes > 0 && <span class="badge edit">{counted(changes, 'change')}</span>}
    </>
  );
}
