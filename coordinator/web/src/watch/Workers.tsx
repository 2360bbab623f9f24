import type { Status } from '../api/cluster';
import { count } from '../text/numbers';
import { t } from '../text/translate';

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
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{t(name)}</dt>
            <dd>
              <b>{value}</b>
            </dd>
          </div>
        ))}
      </dl>
      {engine && <p class="aside">{engine}</p>}
      {queue.error && <p class="empty bad">{queue.error}</p>}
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
          <summary class="bad">{t('setAside', { run, task })}</summary>
          <pre>{failures.join('\n')}</pre>
        </details>
      ))}
    </>
  );
}
