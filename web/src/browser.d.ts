// What only Chromium has, and TypeScript's library therefore lacks.
interface Window {
  showSaveFilePicker?(options: { suggestedName: string }): Promise<FileSystemFileHandle>;
  launchQueue?: {
    setConsumer(consumer: (launch: { files: readonly FileSystemFileHandle[] }) => void): void;
  };
}

interface FileSystemFileHandle {
  remove?(): Promise<void>;
}
