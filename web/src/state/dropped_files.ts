// From the browser's several ways of handing over files, to one list.
import type { GivenFile } from "./files.js";
import { notify } from "./notices.js";

export function pickedFiles(files: Iterable<File>): GivenFile[] {
  return [...files].map((blob) => ({ name: blob.webkitRelativePath || blob.name, blob }));
}

async function filesBelow(entry: FileSystemEntry): Promise<GivenFile[]> {
  const name = entry.fullPath.replace(/^\//, "");
  try {
    if (entry.isFile) {
      const blob = await new Promise<File>((...ends) =>
        (entry as FileSystemFileEntry).file(...ends),
      );
      return [{ name, blob }];
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const found: Promise<GivenFile[]>[] = [];
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
      if (batch.length === 0) return (await Promise.all(found)).flat();
      for (const member of batch) found.push(filesBelow(member));
    }
  } catch {
    notify({
      message: `${name.split("/", 1)[0]}: the browser could not read all of this`,
      remedy: "Check its permissions, and that it holds no broken link.",
    });
    return [];
  }
}

/** Call it in the event's own task: the list of items is emptied afterwards. */
export async function droppedFiles({ items }: DataTransfer): Promise<GivenFile[]> {
  const found = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return filesBelow(entry);
    const file = item.getAsFile();
    return file ? pickedFiles([file]) : [];
  });
  return (await Promise.all(found)).flat();
}
