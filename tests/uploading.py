"""What a visitor does with files, for browser tests."""

import re


def heading(visitor):
    return visitor.page.locator(".lab-heading").inner_text()


def shown(visitor, label):
    return visitor.page.get_by_role("combobox", name=label, exact=True).input_value()


def give_role(visitor, column, role):
    group = visitor.page.get_by_label(f"Role of ` {column} `", exact=True)
    group.get_by_text(role, exact=True).click()
    return visitor.settle()


def send(visitor, uploader, *files):
    box = visitor.page.locator(f"[class*=st-key-{uploader}-]:has(input[type=file])")
    key = re.search(rf"st-key-{uploader}-\d+", box.get_attribute("class"))[0]
    field = box.locator("input[type=file]")
    field.set_input_files([{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files])
    # The uploader is made anew once its files are read.
    visitor.page.locator(f".{key}").wait_for(state="detached")
    return visitor.settle()


def download(visitor, label):
    with visitor.page.expect_download() as event:
        visitor.page.get_by_role("button", name=label).last.click()
    return event.value.path().read_bytes()
