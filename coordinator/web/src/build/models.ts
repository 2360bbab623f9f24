import { t } from '../text/translate';

const RATINGS = [1100, 1200, 1300, 1400, 1500, 1600, 1700, 1800, 1900];

/** Maia's networks, by the names that Tabiya fetches them by, as the options of a field. */
export const maiaOptions = () => RATINGS.map((rating) => [`maia-${rating}`, t('maia', { rating })]);
