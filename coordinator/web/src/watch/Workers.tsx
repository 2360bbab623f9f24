import { ApiError } from '../api/client';
import type { Status } from '../api/generated';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { inEnglish, worded } from '../text/wording';
import { Figures } from '../ui/Figures';
import { Failure } from '../ui/Message';

const COLUMNS = [
  ['slots', 'slots'],
  ['jobs', 'jobs'],
  ['done', 'jobsDone'],
  ['failed', 'jobsFailed'],
] as const;

export function Workers({ status }: { status: Status }) {
  const { engine, queue, workers, jobs_per_second, set_aside } = status;
  const figures = [
    ['waiting', count(queue.waiting)],
    ['leased', count(queue.leased)],
    ['throughput', count(jobs_per_second, 1)],
  ] as const;
  return (
    <>
      <Figures all={figures.map(([name, value]) => ({ name: t(name), value }))} />
      <p class="aside">
        {t('workersHint')} {engine && t('checkedBy', { engine })}
      </p>
      {queue.error && <Failure error={new ApiError('queue', queue.error)} class="empty" />}
      {workers[0] ? (
        <table class="list">
          <thead>
            <tr>
              <th class="wide">{t('worker')}</th>
              {COLUMNS.map(([field, title]) => (
                <th key={field} class="number">
                  {t(title)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {workers.map((worker, place) => (
              <tr key={place}>
                <td class="wide">{worker.name}</td>
                {COLUMNS.map(([field]) => (
                  <td key={field} class="number">
                    {count(worker[field])}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p class="empty">{t('noWorkers')}</p>
      )}
      {set_aside.map(({ job, task, run, failures }) => (
        <details key={`${run}/${job}`}>
          <summary class="bad">{t('setAside', { run })}</summary>
          <pre>{[task, ...failures].map((one) => worded(one) ?? inEnglish(one)).join('\n')}</pre>
        </details>
      ))}
    </>
  );
}
