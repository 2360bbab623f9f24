export function FileButton(props: {
  label: string;
  accept: string;
  onChoose: (file: File) => void;
}) {
  return (
    <label class="button">
      {props.label}
      <input
        class="unseen"
        type="file"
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
