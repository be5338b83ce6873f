"""The Data page. The browser keeps the text or file, and sends it again with each answer."""

from fastapi import APIRouter, Request, Response

from mva_runtime.files import MAX_BYTES, ReadOptions
from studio.connections import grants
from studio.connections.tables import Kind
from studio.errors import Invalid, NotFound
from studio.guards import Access, CanEdit
from studio.importing import samples
from studio.importing.landing import land
from studio.importing.service import Import
from studio.importing.tables import ImportReport
from studio.importing.uploads import Answers, Question, Upload, WhichAddress, WhichEntries, WhichReading
from studio.pages import redirect, render
from studio.review import standing
from studio.workspaces import revisions
from studio.workspaces.forms import Posted, PostedForm

router = APIRouter()

LARGEST_FORM = MAX_BYTES + 4 * 1024 * 1024
_QUESTIONS = {WhichReading: "reading", WhichEntries: "entries", WhichAddress: "address"}


@router.get("/w/{slug}/import")
def data_page(request: Request, access: CanEdit) -> Response:
    with access.store.read() as db:
        listed = samples.listing(db, access.workspace)
        granted = grants.of_workspace(db, access.workspace)
        catalog = revisions.catalog_of(revisions.get(db, access.workspace))
        missing = grants.missing(db, access.workspace, catalog)
    return render(
        request, "importing/data.html", samples=listed, granted=granted, missing=missing, limit=MAX_BYTES
    )


@router.post("/w/{slug}/import", max_body_size=LARGEST_FORM)
def import_file(request: Request, access: CanEdit, form: Posted) -> Response:
    job = Import(access.store, access.actor, access.workspace.slug, *_brought(form))
    if job.upload.is_sqlite:
        return redirect(request, f"{access.workspace.path}/import/database?connection={job.keep_database()}")
    try:
        imported = job.run()
    except Question as question:
        return _ask(request, access, form, question)
    return land(request, access, imported)


@router.get("/w/{slug}/import/replace")
def replace_page(request: Request, access: CanEdit, sample: str) -> Response:
    with access.store.read() as db:
        listed = samples.get(db, access.workspace, sample)
    return render(request, "importing/replace.html", sample=listed, limit=MAX_BYTES)


@router.post("/w/{slug}/import/replace", max_body_size=LARGEST_FORM)
def replace_sample(request: Request, access: CanEdit, form: Posted) -> Response:
    name, seen = form.text("sample"), form.text("seen")
    try:
        report = samples.replace_rows(
            access.store, access.actor, access.workspace, name, *_brought(form), seen=seen
        )
    except Question as question:
        return _ask(request, access, form, question)
    page = f"{access.workspace.path}/import"
    if report is None:
        return redirect(request, page, f"{name} already has these rows, so nothing changed.")
    return redirect(request, f"{page}?imported={report.revision}")


@router.get("/w/{slug}/import/reports/{revision}")
def report_card(request: Request, access: CanEdit, revision: int) -> Response:
    with access.store.read() as db:
        number = revisions.get(db, access.workspace, revision).number
        report = db.get(ImportReport, (access.workspace.id, number))
    if report is None:
        raise NotFound(f"Revision {revision} was not an import.")
    stands = standing.after(access.store, access.workspace, number)
    return render(request, "importing/report.html", report=report, standing=stands)


def _reading(form: PostedForm) -> dict[str, str]:
    return {name: value for name in ReadOptions.QUESTIONS if (value := form.text(name))}


def _brought(form: PostedForm) -> tuple[Upload, Answers]:
    if file := form.file:
        upload = Upload(file.file.read(MAX_BYTES + 1), file.filename or "")
    elif form.text("text").strip():
        upload = Upload(form.text("text").encode())
    else:
        raise Invalid("There is nothing to import yet. Paste some JSON, or choose a file.")
    entries = form.every("entry")
    if "picked" in form.data and not entries:
        raise Invalid("Choose at least one part to import.")
    return upload, Answers(
        _reading(form),
        entries,
        form.text("name").strip(),
        form.text("base_url").strip(),
        form.text("connection"),
        may_ask=True,
        wants_choice="choose" in form.data,
    )


def _ask(request: Request, access: Access, form: PostedForm, question: Question) -> Response:
    with access.store.read() as db:
        apis = grants.of_workspace(db, access.workspace, Kind.HTTP)
    return render(
        request,
        f"importing/questions/{_QUESTIONS[type(question)]}.html",
        question=question,
        answered=_reading(form),
        apis=apis,
        just_one="sample" in form.data,
    )
