/** Posts a file as `fetch` would, which cannot tell the share of it that has been sent. */
export function postFile(
  url: string,
  file: Blob,
  headers: Record<string, string>,
  onSent: (share: number) => void,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('POST', url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onSent(total && loaded / total);
    request.onerror = reject;
    request.onload = () => {
      const headers = { 'content-type': request.getResponseHeader('content-type') ?? '' };
      resolve(new Response(request.responseText, { status: request.status, headers }));
    };
    request.send(file);
  });
}
