// A build's own report.html, in a frame that can reach neither this page nor any server.
import { useRef } from 'preact/hooks';

import { addressOf } from '../address';
import { download } from '../api/client';
import { runReport } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { language, theme } from '../settings';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';

export function Report({ run }: { run: number }) {
  const file = useAnswer([run], (signal) => runReport(run, signal));
  return (
    <main class="report">
      <Awaited answer={file}>
        {(html) => (
          <>
            <div class="row">
              <a class="grow" href={addressOf('watch', { run })}>
                ← {t('backToRun', { id: run })}
              </a>
              <button class="small" onClick={() => download('report.html', new Blob([html]))}>
                {t('download')}
              </button>
            </div>
            <Frame key={html + language.value + theme.value} html={html} />
          </>
        )}
      </Awaited>
    </main>
  );
}

function Frame({ html }: { html: string }) {
  // Writing the report makes the frame load a second time.
  const isWritten = useRef(false);
  const write = ({ currentTarget: frame }: { currentTarget: HTMLIFrameElement }) => {
    if (!isWritten.current) frame.contentWindow?.postMessage(html, '*');
    isWritten.current = true;
  };
  return (
    <iframe
      src={`frame#lang=${language.value}&theme=${theme.value}`}
      sandbox="allow-scripts"
      title={t('report')}
      onLoad={write}
    />
  );
}
