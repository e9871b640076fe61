from uuid import uuid4

from invoicing_api.errors import AttachmentNotFound
from invoicing_api.models import AttachmentsGetInput, AttachmentsPutInput, AttachmentsPutOutput, File

from invoicing.books import AppContext, find_invoice
from invoicing.tables import AttachmentRow


def attachments_put(ctx: AppContext, request: AttachmentsPutInput) -> AttachmentsPutOutput:
    find_invoice(ctx.scoped, request.number)
    content, stored_as = request.content, uuid4().hex
    # Under a new name, so that the earlier file is intact if the call is rolled back.
    content.save(ctx.state.folder / stored_as)
    ctx.scoped.merge(
        AttachmentRow(
            invoice=request.number, name=content.name, media_type=content.media_type, stored_as=stored_as
        )
    )
    return AttachmentsPutOutput(size=content.size)


def attachments_get(ctx: AppContext, request: AttachmentsGetInput) -> File:
    row = ctx.scoped.get(AttachmentRow, request.number)
    if row is None:
        raise AttachmentNotFound()
    return File.from_path(ctx.state.folder / row.stored_as, name=row.name, media_type=row.media_type)
