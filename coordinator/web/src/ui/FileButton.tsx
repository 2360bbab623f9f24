import { Icon } from './Icon';

export function FileButton(props: {
  label: string;
  accept: string;
  onChoose: (file: File) => void;
}) {
  return (
    <label class="button plain" title={props.label}>
      <Icon name="open" />
      <input
        class="unseen"
        type="file"
        aria-label={props.label}
        accept={props.accept}
        onChange={({ currentTarget: field }) => {
          const file = field.files?.[0];
          if (file) props.onChoose(file);
          field.value = '';
        }}
      />
    </label>
  );
}
