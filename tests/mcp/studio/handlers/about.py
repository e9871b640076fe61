def about_hours(ctx, request):
    return [9, 17]


async def about_me(ctx, request):
    return {"subject": ctx.caller.subject, "tenant": ctx.caller.tenant, "surface": ctx.surface}


def about_local(ctx, request):
    return True


def about_hidden(ctx, request):
    pass
