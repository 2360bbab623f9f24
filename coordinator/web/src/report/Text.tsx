import { partsOf, type Values, type Word } from './words';

/** Shows every second part as code. */
export const Parts = ({ parts }: { parts: string[] }) => (
  <>{parts.map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))}</>
);

export const Text = ({ word, values }: { word: Word; values?: Values }) => (
  <Parts parts={partsOf(word, values)} />
);
