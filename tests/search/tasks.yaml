# Model-labelled tasks, written from each document's routes. No miss among those held out was looked into.
# A task names the end of each route that would do it. `{}` is any path parameter.
tuned:
  openapi/langfuse.yaml:
    fetch a prompt by name: GET /prompts/{}
    see the scores of a trace: GET /scores
    wipe many traces: DELETE /public/traces
    invite a colleague: PUT /memberships | POST /Users
    what experiments have run: GET /experiments | GET /runs
    read the comments: GET /comments
    add a chart to a dashboard: POST /placements | POST /dashboard-widgets
    list LLM calls: GET /observations
    make a project: POST /projects
    drop a dataset run: DELETE /runs/{}
    show recent traces: GET /traces
    look up one trace: GET /traces/{}
    get rid of a trace: DELETE /traces/{} | DELETE /public/traces
    save a new prompt: POST /prompts
    which prompts do we have: GET /prompts
    move the production label to another prompt version: PATCH /prompts/{}/versions/{}
    rate a trace: POST /scores
    add an example to a dataset: POST /dataset-items
    start a new dataset: POST /datasets
    is the server up: GET /health
    rename a project: PUT /projects/{}
    revoke an api key: DELETE /apiKeys/{}
    generate a key for a project: POST /projects/{}/apiKeys
    who is in my organization: GET /organizations/memberships
    kick someone out of a project: DELETE /projects/{}/memberships
    leave a note on a trace: POST /comments
    see a user's session: GET /sessions/{} | GET /sessions
    set the price of a custom model: POST /models
    put a trace in the review queue: POST /annotation-queues/{}/items
    upload an image: POST /media
    how much did we spend per day: GET /metrics
    edit a dashboard: PATCH /dashboards/{}
    connect my OpenAI account: PUT /llm-connections
    export data to S3: PUT /blob-storage
    change a member's role in the organization: PUT /organizations/memberships
  openapi/ollama.yaml:
    download a model: POST /pull
    which models are installed: GET /tags
    what is loaded in memory: GET /ps
    have a conversation: POST /chat
    turn text into vectors: POST /embed
    duplicate a model: POST /copy
    uninstall a model: DELETE /delete
  openapi/swagger-petstore3.yaml:
    buy a pet: POST /store/order
    cancel my order: DELETE /order/{}
    sign in: GET /login
    which pets are available: GET /findByStatus
    add a photo of a dog: POST /uploadImage
    how much stock is left: GET /inventory
    register an account: POST /user
  openapi-large/discord.json:
    list the members of a server: GET /guilds/{}/members
    delete a channel: DELETE /channels/{}
    create a role: POST /guilds/{}/roles
    rename a server: PATCH /guilds/{}
    see who is banned: GET /guilds/{}/bans
    remove my reaction: DELETE /reactions/{}/@me
    who reacted to a message: GET /reactions/{}
    see pinned messages: GET /pins
    get a user's profile: GET /users/{}
    revoke an invite: DELETE /invites/{}
    mute a member: PATCH /guilds/{}/members/{}
    reorder channels: PATCH /guilds/{}/channels
    post through a webhook: POST /webhooks/{}/{}
    cancel an event: DELETE /scheduled-events/{} | PATCH /scheduled-events/{}
    who is attending an event: GET /scheduled-events/{}/users
    show that I am typing: POST /typing
    remove inactive members: POST /prune
    change a role's colour: PATCH /roles/{}
    who voted in a poll: GET /answers/{}
    reply to a message: POST /channels/{}/messages
    send a message to a channel: POST /channels/{}/messages
    edit a message: PATCH /channels/{}/messages/{}
    kick a member: DELETE /guilds/{}/members/{}
    ban someone: PUT /bans/{}
    lift a ban: DELETE /bans/{}
    unban a user: DELETE /bans/{}
    rename a channel: PATCH /channels/{}
    make a new channel: POST /guilds/{}/channels
    give a user a role: PUT /members/{}/roles/{}
    take a role away from a member: DELETE /members/{}/roles/{}
    react to a message: PUT /reactions/{}/@me
    pin a message: PUT /pins/{}
    unpin a message: DELETE /pins/{}
    who am I: GET /users/@me
    which servers am I in: GET /users/@me/guilds
    leave a server: DELETE /users/@me/guilds/{}
    invite people to a channel: POST /channels/{}/invites
    read the chat history of a channel: GET /channels/{}/messages
    change someone's nickname: PATCH /guilds/{}/members/{}
    start a thread: POST /threads
    schedule an event: POST /scheduled-events
    upload a custom emoji: POST /emojis
    open a DM with a user: POST /users/@me/channels
    delete many messages at once: POST /bulk-delete
    end a poll: POST /expire
    change my avatar: PATCH /users/@me
    find a member by name: GET /members/search
    register a slash command: POST /commands
    see the audit log: GET /audit-logs
    join a thread: PUT /thread-members/@me
  openapi-large/stripe.yaml:
    delete a customer: DELETE /v1/customers/{}
    show all products: GET /v1/products
    bill a customer: POST /v1/invoices
    mark an invoice as paid: POST /invoices/{}/pay
    cancel an invoice: POST /invoices/{}/void | DELETE /invoices/{}
    upgrade a subscription: POST /subscriptions/{}
    save a card for later: POST /v1/setup_intents | POST /v1/payment_methods | POST /customers/{}/cards | POST /attach
    what cards does a customer have: GET /customers/{}/cards | GET /customers/{}/payment_methods
    submit evidence for a dispute: POST /v1/disputes/{}
    move money to a connected account: POST /v1/transfers
    check the status of a refund: GET /refunds/{}
    preview the next invoice: GET /invoices/upcoming | POST /create_preview
    set a price for a product: POST /v1/prices
    onboard a seller: POST /v1/accounts | POST /v1/account_links
    report usage: POST /usage_records | POST /meter_events
    see my transaction history: GET /v1/balance_transactions | GET /balance/history
    add a tax rate: POST /v1/tax_rates
    open the billing portal: POST /billing_portal/sessions
    undo a transfer: POST /reversals
    verify someone's identity: POST /identity/verification_sessions
    add a new customer: POST /v1/customers
    change a customer's email: POST /v1/customers/{}
    find a customer by email: GET /v1/customers | GET /customers/search
    give a customer their money back: POST /v1/refunds | POST /charges/{}/refunds | POST /charges/{}/refund
    refund a payment: POST /v1/refunds | POST /charges/{}/refunds | POST /charges/{}/refund
    cancel a subscription: DELETE /subscriptions/{}
    subscribe a customer to a plan: POST /subscriptions
    how much money is in my account: GET /v1/balance
    email an invoice: POST /invoices/{}/send
    show unpaid invoices: GET /v1/invoices
    make a discount code: POST /v1/promotion_codes | POST /v1/coupons
    rename a product: POST /v1/products/{}
    charge a card: POST /v1/charges | POST /v1/payment_intents
    send money to my bank: POST /v1/payouts
    see recent payments: GET /v1/payment_intents | GET /v1/charges
    list chargebacks: GET /v1/disputes
    remove a saved card: POST /payment_methods/{}/detach | DELETE /customers/{}/cards/{} | DELETE /customers/{}/sources/{}
    set up a webhook: POST /v1/webhook_endpoints
    start a checkout: POST /checkout/sessions
    get a shareable link to pay: POST /v1/payment_links
    upload a document: POST /v1/files
    add a line to an invoice: POST /v1/invoiceitems | POST /invoices/{}/add_lines
    look up a payout: GET /v1/payouts/{}
    what are our prices: GET /v1/prices
    pause a subscription: POST /subscriptions/{}
    get rid of a coupon: DELETE /v1/coupons/{}
    accept a quote: POST /quotes/{}/accept
    download a quote as PDF: GET /quotes/{}/pdf
    freeze an issued card: POST /issuing/cards/{}
    work out the tax on an order: POST /tax/calculations
  openapi/twilio-verify-v2.json:
    text a code to a phone: POST /Verifications
    check the code that a user typed: POST /VerificationCheck
    cancel a pending verification: POST /Verifications/{}
    set up a new service: POST /v2/Services
    rename a service: POST /v2/Services/{}
    show all my services: GET /v2/Services
    whitelist a phone number: POST /SafeList/Numbers
    take a number off the safe list: DELETE /SafeList/Numbers/{}
    which message templates are there: GET /Templates
    see past verification attempts: GET /v2/Attempts
    what is our conversion rate: GET /Attempts/Summary
    add a rate limit: POST /RateLimits
    get rid of a webhook: DELETE /Webhooks/{}
    change a webhook's URL: POST /Webhooks/{}
    enroll an authenticator app: POST /Entities/{}/Factors
    resend a push notification: POST /Notifications
    register a passkey: POST /Passkeys/Factors
    look up a challenge: GET /Challenges/{}
    remove a user's factor: DELETE /Factors/{}
    issue an access token: POST /AccessTokens
    send a one-time password: POST /Verifications
    confirm an OTP: POST /VerificationCheck
    has this verification been approved: GET /Verifications/{}
    is this number on the safe list: GET /SafeList/Numbers/{}
    delete a service: DELETE /v2/Services/{}
    change the code length: POST /v2/Services/{} | POST /v2/Services
    list a user's devices: GET /Factors
    ask a user to approve a login: POST /Entities/{}/Challenges
    get notified about events: POST /Webhooks
    throttle requests: POST /RateLimits | POST /Buckets
    see which webhooks are set up: GET /Webhooks
    forget a user: DELETE /Entities/{}
    set the sender for a country: POST /MessagingConfigurations | POST /MessagingConfigurations/{}
    raise a bucket's maximum: POST /Buckets/{}
    details of one attempt: GET /Attempts/{}
  openapi-large/docker-swagger2.yaml:
    what containers are running: GET /containers/json
    shut down a container: POST /containers/{}/stop | POST /containers/{}/kill
    reboot a container: POST /containers/{}/restart
    see a container's output: GET /containers/{}/logs | POST /containers/{}/attach
    run a command in a container: POST /containers/{}/exec
    download an image: POST /images/create
    upload an image to a registry: POST /images/{}/push
    clean up unused images: POST /images/prune
    how much disk space is used: GET /system/df
    how much memory is a container using: GET /containers/{}/stats
    copy a file out of a container: GET /containers/{}/archive
    make a new volume: POST /volumes/create
    get rid of a network: DELETE /networks/{}
    show details of an image: GET /images/{}/json
    sign in to a registry: POST /auth
    scale a service: POST /services/{}/update
    store a password: POST /secrets/create
    resume a paused container: POST /containers/{}/unpause
    build from a Dockerfile: POST /build
    put a container on a network: POST /networks/{}/connect
    turn off a plugin: POST /plugins/{}/disable
    find an image on Docker Hub: GET /images/search
    give a container another name: POST /containers/{}/rename
    which machines are in the swarm: GET /nodes
    is the daemon alive: GET /_ping
    save a container as an image: POST /commit
    install a plugin: POST /plugins/pull
    start a new swarm: POST /swarm/init
    show my local images: GET /images/json
    limit a container's CPU: POST /containers/{}/update
    throw away a container: DELETE /containers/{}
    list the processes inside a container: GET /top
    which files changed in a container: GET /changes
    block until a container exits: POST /wait
    show an image's layers: GET /history | GET /images/{}/json
    import images from a tarball: POST /images/load
    what version of Docker is this: GET /version
    stream events: GET /events
    delete stopped containers: POST /containers/prune
    unplug a container from a network: POST /disconnect
    add a worker to the cluster: POST /swarm/join
    drain a node: POST /nodes/{}/update
    deploy a service: POST /services/create
    read a service's logs: GET /services/{}/logs
    free the build cache: POST /build/prune
    label an image: POST /tag
    where is a volume mounted: GET /volumes/{}
    force a container to quit: POST /kill | POST /stop
    spin up a container: POST /containers/create | POST /containers/{}/start
    copy files into a container: PUT /archive
  openapi-large/kubernetes-core.json:
    show the pods in a namespace: GET /namespaces/{}/pods
    see a pod's logs: GET /pods/{}/log
    kill a pod: DELETE /pods/{}
    launch a pod: POST /namespaces/{}/pods
    run a command in a pod: GET /pods/{}/exec | POST /pods/{}/exec
    make a new namespace: POST /v1/namespaces
    what nodes are there: GET /v1/nodes
    add a label to a node: PATCH /nodes/{} | PUT /nodes/{}
    look at a secret: GET /namespaces/{}/secrets/{}
    edit a config map: PATCH /configmaps/{} | PUT /configmaps/{}
    get rid of a service: DELETE /services/{}
    evict a pod: POST /eviction
    forward a port to a pod: GET /portforward | POST /portforward
    get a token for a service account: POST /serviceaccounts/{}/token
    see recent events: GET /events
    scale a replication controller: PATCH /scale | PUT /scale
    set a quota: POST /resourcequotas | PUT /resourcequotas/{} | PATCH /resourcequotas/{}
    which persistent volumes exist: GET /v1/persistentvolumes
    remove all pods in a namespace: DELETE /namespaces/{}/pods
    check a node's status: GET /nodes/{}/status | GET /v1/nodes/{}
    store a new secret: POST /secrets
    claim some storage: POST /persistentvolumeclaims
    watch for pod changes: GET /watch/pods | GET /watch/namespaces/{}/pods | GET /watch/namespaces/{}/pods/{}
    list every service in the cluster: GET /v1/services
    describe a pod: GET /namespaces/{}/pods/{}
    list all namespaces: GET /v1/namespaces
    tear down a namespace: DELETE /v1/namespaces/{}
    open a shell in a pod: GET /exec | POST /exec | GET /attach | POST /attach
    cordon a node: PATCH /v1/nodes/{} | PUT /v1/nodes/{}
    expose an app as a service: POST /services
    rotate a secret: PUT /secrets/{} | PATCH /secrets/{}
    which service accounts exist: GET /serviceaccounts
    read a config map: GET /namespaces/{}/configmaps/{}
    drop a volume claim: DELETE /persistentvolumeclaims/{}
    is the control plane healthy: GET /componentstatuses
    give a pod more memory: PATCH /resize | PUT /resize | PATCH /pods/{} | PUT /pods/{}
    attach a debug container: PATCH /ephemeralcontainers | PUT /ephemeralcontainers
    show the endpoints of a service: GET /endpoints | GET /endpoints/{}
    remove a node from the cluster: DELETE /v1/nodes/{}
    annotate a pod: PATCH /pods/{} | PUT /pods/{}
held out, written before the tuning:
  openapi-search/box.com.json:
    rename a file: PUT /files/{}
    make a new folder: POST /folders
    what is in this folder: GET /folders/{}/items
    download a document: GET /files/{}/content
    upload a photo: POST /files/content
    move a folder somewhere else: PUT /folders/{}
    duplicate a file: POST /files/{}/copy
    give a colleague access to a folder: POST /collaborations
    who can access this file: GET /files/{}/collaborations
    leave a comment on a file: POST /comments
    fix a typo in my comment: PUT /comments/{}
    get a deleted file back: POST /files/{}
    see what is in the bin: GET /folders/trash/items
    delete a folder for good: DELETE /folders/{}/trash
    older versions of a file: GET /files/{}/versions
    roll back to an earlier version: POST /versions/current
    find files by keyword: GET /search
    who am I logged in as: GET /users/me
    change my profile picture: POST /users/{}/avatar
    add someone to a group: POST /group_memberships
    which groups is a user in: GET /users/{}/memberships
    send a contract for signature: POST /sign_requests
    files I opened lately: GET /recent_items
    log a user out everywhere: POST /users/terminate_sessions
    stop a folder from being moved: POST /folder_locks
    assign a task to a teammate: POST /task_assignments
    get notified when a file changes: POST /webhooks
    download a folder as a zip: POST /zip_downloads
    take the watermark off a file: DELETE /files/{}/watermark
    offboard an employee: DELETE /users/{} | PUT /users/{}
  openapi-search/digitalocean.com.json:
    spin up a droplet: POST /v2/droplets
    reboot a droplet: POST /droplets/{}/actions | POST /droplets/actions
    tear down a cluster: DELETE /clusters/{} | DELETE /v2/databases/{}
    how much do I owe: GET /my/balance
    download last month's invoice: GET /invoices/{}/pdf | GET /invoices/{}/csv | GET /invoices/{}
    add my ssh key: POST /account/keys
    point a subdomain at an IP: POST /domains/{}/records
    change a DNS record: PATCH /records/{} | PUT /records/{}
    open a port in the firewall: POST /firewalls/{}/rules
    redeploy my app: POST /apps/{}/deployments
    see the logs of my app: GET /logs
    undo a bad deploy: POST /apps/{}/rollback
    make the database bigger: PUT /databases/{}/resize
    reset a database password: POST /reset_auth
    get the kubeconfig: GET /kubeconfig
    add more nodes to a cluster: POST /node_pools | PUT /node_pools/{}
    clear the CDN cache: DELETE /cache
    put a server behind the load balancer: POST /load_balancers/{}/droplets
    cpu usage of a droplet: GET /droplet/cpu
    alert me when memory is high: POST /monitoring/alerts
    back up a volume: POST /volumes/{}/snapshots
    attach a disk to a droplet: POST /volumes/actions | POST /volumes/{}/actions
    which datacenters are there: GET /v2/regions
    rename a project: PUT /projects/{} | PATCH /projects/{}
    is my site up: GET /checks/{}/state
    upload a TLS certificate: POST /certificates
    free up space in the registry: POST /garbage-collection
    get a static IP: POST /reserved_ips | POST /floating_ips
    create a private network: POST /vpcs
    remove an old snapshot: DELETE /snapshots/{}
held out, written after it:
  openapi-search/vimeo.com.json:
    upload a video: POST /me/videos | POST /users/{}/videos
    change a video's title: PATCH /videos/{}
    make a video private: PATCH /videos/{}
    add subtitles: POST /texttracks
    save a clip for later: PUT /watchlater/{}
    who liked my video: GET /videos/{}/likes
    answer a comment: POST /replies
    clear my viewing history: DELETE /watched/videos
    find videos about cooking: GET /videos
    follow a creator: PUT /following/{} | POST /following
    leave a group: DELETE /me/groups/{} | DELETE /users/{}/groups/{}
    put a video in an album: PUT /albums/{}/videos/{}
    pick a new thumbnail: POST /videos/{}/pictures | PATCH /videos/{}/pictures/{}
    allow embedding on my site: PUT /domains/{}
    edit my bio: PATCH /me | PATCH /users/{}
    similar videos: GET /videos/{}/videos
    unsubscribe from a channel: DELETE /me/channels/{} | DELETE /users/{}/channels/{}
    create a discount code: POST /promotions
    films I have bought: GET /purchases
    who follows me: GET /followers
    replace the file of a video: POST /versions
    make someone a moderator: PUT /moderators/{} | PUT /moderators
    take a tag off a video: DELETE /videos/{}/tags/{}
    start a channel: POST /channels
    my uploads: GET /me/videos | GET /users/{}/videos
  openapi-search/zoom.us.json:
    set up a meeting: POST /users/{}/meetings
    reschedule a meeting: PATCH /meetings/{}
    cancel a meeting: DELETE /meetings/{}
    my upcoming meetings: GET /users/{}/meetings
    who attended the meeting: GET /past_meetings/{}/participants | GET /meetings/{}/participants
    download a recording: GET /meetings/{}/recordings | GET /users/{}/recordings
    end a meeting for everyone: PUT /meetings/{}/status
    sign someone up for a webinar: POST /webinars/{}/registrants
    add a speaker to a webinar: POST /panelists
    who missed the webinar: GET /absentees
    see the poll results: GET /past_meetings/{}/polls | GET /past_webinars/{}/polls | GET /report/meetings/{}/polls | GET /report/webinars/{}/polls
    deactivate a user: PUT /users/{}/status
    change my password: PUT /password
    listen to my voicemail: GET /voice_mails
    block a caller: POST /blocked_list
    message a colleague: POST /chat/users/{}/messages
    set myself to away: PUT /presence_status
    stream a meeting to YouTube: PATCH /livestream | PATCH /livestream/status
    why was the call quality bad: GET /qos
    give a user a phone number: POST /users/{}/phone_numbers
    recover a deleted recording: PUT /recordings/status | PUT /recordings/{}/status
    make someone an admin: POST /roles/{}/members
    upload a background: POST /virtual_backgrounds
    show my bills: GET /billing/invoices
    add a new employee: POST /users
