-- Written by Kairo at commit b02feb7, from the folder share/ beside this file. Never edit it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE audit_events (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	action TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	target TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	tenant TEXT, 
	surface TEXT, 
	request_id TEXT, 
	details TEXT NOT NULL, 
	tally TEXT, session_id TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "audit_events" VALUES(1,'2027-01-04 17:15:38.180000','database.migrated','succeeded','0003','system',NULL,NULL,NULL,'{"previous_revision":null}',NULL,NULL);
INSERT INTO "audit_events" VALUES(2,'2027-01-04 17:15:38.184095','prompt.file.added','succeeded','example.house_style','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(3,'2027-01-04 17:15:38.184112','prompt.file.added','succeeded','example.summarize','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(4,'2027-01-04 17:15:38.184120','prompt.file.added','succeeded','gone','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(5,'2027-01-04 17:15:38.184127','prompt.file.added','succeeded','kairo.system.health_summary','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(6,'2027-01-04 17:15:38.184135','prompt.file.added','succeeded','order','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(7,'2027-01-04 17:15:38.184143','prompt.file.added','succeeded','support.reply','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(8,'2027-01-04 17:15:38.184177','prompt.file.added','succeeded','team.style','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(9,'2027-01-04 17:15:38.184187','prompt.file.added','succeeded','triage','system',NULL,NULL,NULL,'{"version":1}',NULL,NULL);
INSERT INTO "audit_events" VALUES(10,'2027-01-04 17:15:38.194482','registry.sync.completed','succeeded','registry','system',NULL,NULL,NULL,'{"prompts":{"added":8},"others":{"permission kairo.audit.read":"added","permission kairo.config.global.manage":"added","permission kairo.config.registry.manage":"added","permission kairo.config.registry.read":"added","permission kairo.execution.prune":"added","permission kairo.execution.read":"added","permission kairo.feature.registry.read":"added","permission kairo.membership.manage":"added","permission kairo.models.read":"added","permission kairo.operate":"added","permission kairo.prompt.pin":"added","permission kairo.prompt.preview":"added","permission kairo.prompt.registry.read":"added","permission kairo.prompt.release":"added","permission kairo.prompt.render":"added","permission kairo.registry.check":"added","permission kairo.session.manage":"added","permission kairo.tenant.manage":"added","permission kairo.user.manage":"added","role portal_admin":"added","role portal_user":"added","role tenant_admin":"added","role tenant_member":"added","config billing.api_key":"added","config features.shop.retired.enabled":"added","config prompt.render_logging_enabled globex":"added","config support.signature":"added","config support.tone *":"added","feature shop.basket":"added","feature shop.gift_cards":"added","placeholder kairo.actor_context actor_email":"added","placeholder kairo.actor_context actor_id":"added","placeholder kairo.actor_context actor_name":"added","placeholder kairo.actor_context capabilities":"added","placeholder kairo.actor_context portal_role":"added","placeholder kairo.actor_context tenant_id":"added","placeholder kairo.actor_context tenant_name":"added","placeholder kairo.actor_context tenant_role":"added","placeholder kairo.debug_context actor_email":"added","placeholder kairo.debug_context actor_id":"added","placeholder kairo.debug_context actor_name":"added","placeholder kairo.debug_context capabilities":"added","placeholder kairo.debug_context portal_role":"added","placeholder kairo.debug_context tenant_id":"added","placeholder kairo.debug_context tenant_name":"added","placeholder kairo.debug_context tenant_role":"added","placeholder kairo.tenant_context tenant_id":"added","placeholder kairo.tenant_context tenant_name":"added"}}',NULL,NULL);
INSERT INTO "audit_events" VALUES(11,'2027-01-04 17:15:38.225347','prompt.file.changed','succeeded','support.reply','system',NULL,NULL,NULL,'{"version":2}',NULL,NULL);
INSERT INTO "audit_events" VALUES(12,'2027-01-04 17:15:38.229918','registry.sync.completed','succeeded','registry','system',NULL,NULL,NULL,'{"prompts":{"changed":1},"others":{}}',NULL,NULL);
INSERT INTO "audit_events" VALUES(13,'2027-01-04 17:15:38.274408','prompt.file.archived','succeeded','gone','local:root',NULL,'cli','7e5ff574cfae-1','{"version":null}',NULL,NULL);
INSERT INTO "audit_events" VALUES(14,'2027-01-04 17:15:38.276740','registry.sync.completed','succeeded','registry','local:root',NULL,'cli','7e5ff574cfae-1','{"prompts":{"archived":1},"others":{}}',NULL,NULL);
INSERT INTO "audit_events" VALUES(15,'2027-01-04 17:15:38.304748','prompt.file.changed','succeeded','support.reply','system',NULL,NULL,NULL,'{"version":3}',NULL,NULL);
INSERT INTO "audit_events" VALUES(16,'2027-01-04 17:15:38.309093','registry.sync.completed','succeeded','registry','system',NULL,NULL,NULL,'{"prompts":{"changed":1},"others":{}}',NULL,NULL);
INSERT INTO "audit_events" VALUES(17,'2027-01-04 17:15:38.328961','user.created','succeeded','chief@example.com','local:root',NULL,'cli','7e5ff574cfae-3','{"portal_role":"portal_admin"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(18,'2027-01-04 17:15:38.346694','session.created','succeeded','ed3918e2-2eaf-4d66-8d97-3b4742828f57','local:root',NULL,'cli','7e5ff574cfae-4','{"email":"chief@example.com","expires_at":"2027-01-11T17:15:38.345280+00:00"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(19,'2027-01-04 17:15:38.353568','user.created','succeeded','ada@example.com','local:root',NULL,'cli','7e5ff574cfae-6','{"portal_role":"portal_user"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(20,'2027-01-04 17:15:38.370562','tenant.created','succeeded','acme','local:root','acme','cli','7e5ff574cfae-8','{"name":"Acme"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(21,'2027-01-04 17:15:38.383282','membership.created','succeeded','ada@example.com','local:root','acme','cli','7e5ff574cfae-9','{"role":"tenant_admin"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(22,'2027-01-04 17:15:38.390140','session.created','succeeded','e498d2d5-14d8-475d-8816-685837e0e6b4','local:root','acme','cli','7e5ff574cfae-a','{"email":"ada@example.com","expires_at":"2027-01-11T17:15:38.389635+00:00"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(23,'2027-01-04 17:15:38.395362','user.created','succeeded','bob@example.com','local:root',NULL,'cli','7e5ff574cfae-c','{"portal_role":"portal_user"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(24,'2027-01-04 17:15:38.400165','tenant.created','succeeded','globex','local:root','globex','cli','7e5ff574cfae-e','{"name":"Globex"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(25,'2027-01-04 17:15:38.403690','membership.created','succeeded','bob@example.com','local:root','globex','cli','7e5ff574cfae-f','{"role":"tenant_member"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(26,'2027-01-04 17:15:38.407089','session.created','succeeded','90c59892-1138-4085-abba-17ce88f8599a','local:root','globex','cli','7e5ff574cfae-10','{"email":"bob@example.com","expires_at":"2027-01-11T17:15:38.406621+00:00"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(27,'2027-01-04 17:15:38.409947','user.created','succeeded','zoe@example.com','local:root',NULL,'cli','7e5ff574cfae-11','{"portal_role":"portal_user"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(28,'2027-01-04 17:15:38.413200','membership.created','succeeded','zoe@example.com','local:root','acme','cli','7e5ff574cfae-12','{"role":"tenant_member"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(29,'2027-01-04 17:15:38.418591','session.created','succeeded','13c8200c-176f-41fe-8d97-0be51b50fb00','ada@example.com','acme','cli','7e5ff574cfae-13','{"email":"zoe@example.com","expires_at":"2027-01-11T17:15:38.418135+00:00"}',NULL,'e498d2d5-14d8-475d-8816-685837e0e6b4');
INSERT INTO "audit_events" VALUES(30,'2027-01-04 17:15:38.421723','session.created','succeeded','3a4b9cae-f220-4944-b459-cb2c5b693fbe','local:root',NULL,'cli','7e5ff574cfae-14','{"email":"zoe@example.com","expires_at":"2027-01-11T17:15:38.421275+00:00"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(31,'2027-01-04 17:15:38.426971','session.revoked','succeeded','3a4b9cae-f220-4944-b459-cb2c5b693fbe','local:root',NULL,'cli','7e5ff574cfae-15','{"email":"zoe@example.com"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(32,'2027-01-04 17:15:38.429918','tenant.created','succeeded','initech','local:root','initech','cli','7e5ff574cfae-16','{"name":"Initech"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(33,'2027-01-04 17:15:38.434162','tenant.changed','succeeded','initech','local:root','initech','cli','7e5ff574cfae-17','{"previous":{"status":"active"},"status":"suspended"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(34,'2027-01-04 17:15:38.438249','user.created','succeeded','operator@localhost','local:root',NULL,'cli','7e5ff574cfae-18','{"portal_role":"portal_admin"}',NULL,NULL);
INSERT INTO "audit_events" VALUES(35,'2027-01-04 17:15:38.440200','session.link.created','succeeded','operator@localhost','local:root',NULL,'cli','7e5ff574cfae-18','{}',NULL,NULL);
INSERT INTO "audit_events" VALUES(36,'2027-01-04 17:15:38.459522','config.entry.changed','succeeded','support.signature','chief@example.com',NULL,'cli','7e5ff574cfae-19','{"scope":"global","is_secret":false}',NULL,'ed3918e2-2eaf-4d66-8d97-3b4742828f57');
INSERT INTO "audit_events" VALUES(37,'2027-01-04 17:15:38.468079','config.entry.changed','succeeded','support.tone','ada@example.com','acme','cli','7e5ff574cfae-1a','{"scope":"tenant","is_secret":false}',NULL,'e498d2d5-14d8-475d-8816-685837e0e6b4');
INSERT INTO "audit_events" VALUES(38,'2027-01-04 17:15:38.475657','config.entry.changed','succeeded','features.shop.gift_cards.enabled','ada@example.com','acme','cli','7e5ff574cfae-1b','{"scope":"tenant","is_secret":false,"value":true}',NULL,'e498d2d5-14d8-475d-8816-685837e0e6b4');
INSERT INTO "audit_events" VALUES(39,'2027-01-04 17:15:38.524846','prompt.version.activated','succeeded','support.reply','chief@example.com',NULL,'cli','7e5ff574cfae-1c','{"version":2,"previous_version":3}',NULL,'ed3918e2-2eaf-4d66-8d97-3b4742828f57');
INSERT INTO "audit_events" VALUES(40,'2027-01-04 17:15:38.533919','prompt.label.set','succeeded','support.reply','chief@example.com',NULL,'cli','7e5ff574cfae-1d','{"label":"staging","version":3,"previous_version":null}',NULL,'ed3918e2-2eaf-4d66-8d97-3b4742828f57');
INSERT INTO "audit_events" VALUES(41,'2027-01-04 17:15:38.543661','prompt.pin.set','succeeded','support.reply','local:root','globex','cli','7e5ff574cfae-1e','{"version":1,"previous_version":null}',NULL,NULL);
INSERT INTO "audit_events" VALUES(42,'2027-01-04 17:15:38.546507','capability.denied','denied','prompts.list','anonymous',NULL,'cli','7e5ff574cfae-1f','{"code":"unauthenticated","token":"absent"}','2027-01-04 prompts.list cli absent',NULL);
INSERT INTO "audit_events" VALUES(43,'2027-01-04 17:15:38.554990','capability.denied','denied','users.list','bob@example.com','globex','cli','7e5ff574cfae-21','{"code":"forbidden","reason":"users.list needs the permission kairo.user.manage."}',NULL,'90c59892-1138-4085-abba-17ce88f8599a');
INSERT INTO "audit_events" VALUES(44,'2027-01-04 17:15:38.562579','prompt.render.failed','failed','gone','ada@example.com','acme','cli','7e5ff574cfae-22','{"error":"prompt_archived","version":1}',NULL,'e498d2d5-14d8-475d-8816-685837e0e6b4');
CREATE TABLE audit_tallies (
	tally TEXT NOT NULL, 
	count BIGINT NOT NULL, 
	last_at DATETIME NOT NULL, 
	PRIMARY KEY (tally)
);
INSERT INTO "audit_tallies" VALUES('2027-01-04 prompts.list cli absent',2,'2027-01-04 17:15:38.551544');
CREATE TABLE config_entries (
	tenant TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	layer INTEGER NOT NULL, 
	value TEXT NOT NULL, 
	is_secret BOOLEAN NOT NULL, 
	description TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, 
	updated_by TEXT, 
	PRIMARY KEY (tenant, "key", layer)
);
INSERT INTO "config_entries" VALUES('','billing.api_key',0,'{"ref":"env","name":"BILLING_KEY"}',1,'','2027-01-04 17:15:38.184079',NULL);
INSERT INTO "config_entries" VALUES('','features.shop.retired.enabled',0,'true',0,'','2027-01-04 17:15:38.184079',NULL);
INSERT INTO "config_entries" VALUES('globex','prompt.render_logging_enabled',3,'false',0,'','2027-01-04 17:15:38.184079',NULL);
INSERT INTO "config_entries" VALUES('','support.signature',0,'"L''\u00e9quipe"',0,'Ends each reply.','2027-01-04 17:15:38.184079',NULL);
INSERT INTO "config_entries" VALUES('','support.tone',1,'"warm"',0,'','2027-01-04 17:15:38.184079',NULL);
INSERT INTO "config_entries" VALUES('','support.signature',2,'{"text":"Gr\u00fc\u00dfe","ratio":1.0}',0,'','2027-01-04 17:15:38.457846','chief@example.com');
INSERT INTO "config_entries" VALUES('acme','support.tone',4,'"dry"',0,'','2027-01-04 17:15:38.467344','ada@example.com');
INSERT INTO "config_entries" VALUES('acme','features.shop.gift_cards.enabled',4,'true',0,'','2027-01-04 17:15:38.474940','ada@example.com');
CREATE TABLE declarations (
	kind TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (kind, "key")
);
INSERT INTO "declarations" VALUES('permission','kairo.audit.read','{"name":"kairo.audit.read","description":"See a tenant''s audit log."}');
INSERT INTO "declarations" VALUES('permission','kairo.config.global.manage','{"name":"kairo.config.global.manage","description":"Change the settings that apply to every tenant."}');
INSERT INTO "declarations" VALUES('permission','kairo.config.registry.manage','{"name":"kairo.config.registry.manage","description":"Change a tenant''s settings."}');
INSERT INTO "declarations" VALUES('permission','kairo.config.registry.read','{"name":"kairo.config.registry.read","description":"See settings."}');
INSERT INTO "declarations" VALUES('permission','kairo.execution.prune','{"name":"kairo.execution.prune","description":"Delete old rows of the execution log."}');
INSERT INTO "declarations" VALUES('permission','kairo.execution.read','{"name":"kairo.execution.read","description":"See a tenant''s execution log."}');
INSERT INTO "declarations" VALUES('permission','kairo.feature.registry.read','{"name":"kairo.feature.registry.read","description":"See features."}');
INSERT INTO "declarations" VALUES('permission','kairo.membership.manage','{"name":"kairo.membership.manage","description":"See a tenant''s members, change their roles and remove them."}');
INSERT INTO "declarations" VALUES('permission','kairo.models.read','{"name":"kairo.models.read","description":"See the model catalogue and route against it."}');
INSERT INTO "declarations" VALUES('permission','kairo.operate','{"name":"kairo.operate","description":"Migrate and sync the database. No role has it, only the local operator."}');
INSERT INTO "declarations" VALUES('permission','kairo.prompt.pin','{"name":"kairo.prompt.pin","description":"Hold a tenant on one version of a prompt."}');
INSERT INTO "declarations" VALUES('permission','kairo.prompt.preview','{"name":"kairo.prompt.preview","description":"Supply by hand the values that normally come from the caller."}');
INSERT INTO "declarations" VALUES('permission','kairo.prompt.registry.read','{"name":"kairo.prompt.registry.read","description":"See prompts, their versions and placeholders."}');
INSERT INTO "declarations" VALUES('permission','kairo.prompt.release','{"name":"kairo.prompt.release","description":"Activate and label versions, for every tenant."}');
INSERT INTO "declarations" VALUES('permission','kairo.prompt.render','{"name":"kairo.prompt.render","description":"Render and run prompts."}');
INSERT INTO "declarations" VALUES('permission','kairo.registry.check','{"name":"kairo.registry.check","description":"Check the files that the server reads."}');
INSERT INTO "declarations" VALUES('permission','kairo.session.manage','{"name":"kairo.session.manage","description":"Issue, see and revoke the sessions of a tenant''s members."}');
INSERT INTO "declarations" VALUES('permission','kairo.tenant.manage','{"name":"kairo.tenant.manage","description":"Create and change tenants and, when acting for none, reach into any of them."}');
INSERT INTO "declarations" VALUES('permission','kairo.user.manage','{"name":"kairo.user.manage","description":"See, create, change and remove users, and add them to tenants."}');
INSERT INTO "declarations" VALUES('role','portal_admin','{"name":"portal_admin","permissions":["kairo.audit.read","kairo.config.global.manage","kairo.config.registry.manage","kairo.config.registry.read","kairo.execution.prune","kairo.execution.read","kairo.feature.registry.read","kairo.membership.manage","kairo.models.read","kairo.prompt.pin","kairo.prompt.preview","kairo.prompt.registry.read","kairo.prompt.release","kairo.prompt.render","kairo.registry.check","kairo.session.manage","kairo.tenant.manage","kairo.user.manage"]}');
INSERT INTO "declarations" VALUES('role','portal_user','{"name":"portal_user","permissions":["kairo.config.registry.read","kairo.feature.registry.read","kairo.models.read","kairo.prompt.registry.read","kairo.prompt.render"]}');
INSERT INTO "declarations" VALUES('role','tenant_admin','{"name":"tenant_admin","permissions":["kairo.audit.read","kairo.config.registry.manage","kairo.config.registry.read","kairo.execution.read","kairo.feature.registry.read","kairo.membership.manage","kairo.models.read","kairo.prompt.pin","kairo.prompt.preview","kairo.prompt.registry.read","kairo.prompt.render","kairo.session.manage"]}');
INSERT INTO "declarations" VALUES('role','tenant_member','{"name":"tenant_member","permissions":["kairo.config.registry.read","kairo.feature.registry.read","kairo.models.read","kairo.prompt.registry.read","kairo.prompt.render"]}');
INSERT INTO "declarations" VALUES('feature','shop.basket','{"key":"shop.basket","module":"shop","name":"Basket","description":"","enabled":true}');
INSERT INTO "declarations" VALUES('feature','shop.gift_cards','{"key":"shop.gift_cards","module":"shop","name":"Gift cards","description":"","enabled":false}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context actor_email','{"key":"actor_email","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The caller''s email address."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context actor_id','{"key":"actor_id","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The caller''s id."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context actor_name','{"key":"actor_name","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The caller''s name."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context capabilities','{"key":"capabilities","type":"array","required":false,"context_kind":"kairo.actor_context","description":"The caller''s permissions."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context portal_role','{"key":"portal_role","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The caller''s role in Kairo as a whole."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context tenant_id','{"key":"tenant_id","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The id of the caller''s tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context tenant_name','{"key":"tenant_name","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The name of the caller''s tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.actor_context tenant_role','{"key":"tenant_role","type":"string","required":false,"context_kind":"kairo.actor_context","description":"The caller''s role in the tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context actor_email','{"key":"actor_email","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The caller''s email address."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context actor_id','{"key":"actor_id","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The caller''s id."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context actor_name','{"key":"actor_name","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The caller''s name."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context capabilities','{"key":"capabilities","type":"array","required":false,"context_kind":"kairo.debug_context","description":"The caller''s permissions."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context portal_role','{"key":"portal_role","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The caller''s role in Kairo as a whole."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context tenant_id','{"key":"tenant_id","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The id of the caller''s tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context tenant_name','{"key":"tenant_name","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The name of the caller''s tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.debug_context tenant_role','{"key":"tenant_role","type":"string","required":false,"context_kind":"kairo.debug_context","description":"The caller''s role in the tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.tenant_context tenant_id','{"key":"tenant_id","type":"string","required":false,"context_kind":"kairo.tenant_context","description":"The id of the caller''s tenant."}');
INSERT INTO "declarations" VALUES('placeholder','kairo.tenant_context tenant_name','{"key":"tenant_name","type":"string","required":true,"context_kind":"kairo.tenant_context","description":"The name of the caller''s tenant."}');
CREATE TABLE executions (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	"key" TEXT NOT NULL, 
	version INTEGER, 
	actor TEXT NOT NULL, 
	tenant TEXT, 
	outcome TEXT NOT NULL, 
	error TEXT, 
	duration_ms FLOAT NOT NULL, 
	request_id TEXT NOT NULL, selected_by TEXT, operation TEXT DEFAULT 'render' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "executions" VALUES(1,'2027-01-04 17:15:38.562556','gone',1,'ada@example.com','acme','failed','prompt_archived',3.734,'7e5ff574cfae-22','active','render');
INSERT INTO "executions" VALUES(2,'2027-01-04 17:15:38.573872','support.reply',2,'ada@example.com','acme','succeeded',NULL,7.008,'7e5ff574cfae-23','active','render');
INSERT INTO "executions" VALUES(3,'2027-01-04 17:15:38.580798','support.reply',3,'zoe@example.com','acme','succeeded',NULL,0.776,'7e5ff574cfae-25','label','render');
INSERT INTO "executions" VALUES(4,'2027-01-04 17:15:38.583885','example.summarize',1,'ada@example.com','acme','succeeded',NULL,0.51,'7e5ff574cfae-26','active','render');
INSERT INTO "executions" VALUES(5,'2027-01-04 17:15:38.588424','order',1,'ada@example.com','acme','succeeded',NULL,1.982,'7e5ff574cfae-27','active','render');
INSERT INTO "executions" VALUES(6,'2027-01-04 17:15:38.596330','triage',1,'ada@example.com','acme','succeeded',NULL,3.542,'7e5ff574cfae-28','version','run');
CREATE TABLE marks (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "marks" VALUES('loaded_files','{"files":"29b394712778996801d0f8b5a5004f57d5c893decdc55ac9234c873b7c3d92a2","own_folder":true,"spec":[{"kairo.models.read":"See the model catalogue and route against it.","kairo.feature.registry.read":"See features.","kairo.prompt.registry.read":"See prompts, their versions and placeholders.","kairo.prompt.render":"Render and run prompts.","kairo.prompt.preview":"Supply by hand the values that normally come from the caller.","kairo.prompt.pin":"Hold a tenant on one version of a prompt.","kairo.prompt.release":"Activate and label versions, for every tenant.","kairo.config.registry.read":"See settings.","kairo.config.registry.manage":"Change a tenant''s settings.","kairo.config.global.manage":"Change the settings that apply to every tenant.","kairo.audit.read":"See a tenant''s audit log.","kairo.execution.read":"See a tenant''s execution log.","kairo.execution.prune":"Delete old rows of the execution log.","kairo.membership.manage":"See a tenant''s members, change their roles and remove them.","kairo.session.manage":"Issue, see and revoke the sessions of a tenant''s members.","kairo.tenant.manage":"Create and change tenants and, when acting for none, reach into any of them.","kairo.user.manage":"See, create, change and remove users, and add them to tenants.","kairo.registry.check":"Check the files that the server reads.","kairo.operate":"Migrate and sync the database. No role has it, only the local operator."},{"portal_admin":["kairo.audit.read","kairo.config.global.manage","kairo.config.registry.manage","kairo.config.registry.read","kairo.execution.prune","kairo.execution.read","kairo.feature.registry.read","kairo.membership.manage","kairo.models.read","kairo.prompt.pin","kairo.prompt.preview","kairo.prompt.registry.read","kairo.prompt.release","kairo.prompt.render","kairo.registry.check","kairo.session.manage","kairo.tenant.manage","kairo.user.manage"],"portal_user":["kairo.config.registry.read","kairo.feature.registry.read","kairo.models.read","kairo.prompt.registry.read","kairo.prompt.render"],"tenant_admin":["kairo.audit.read","kairo.config.registry.manage","kairo.config.registry.read","kairo.execution.read","kairo.feature.registry.read","kairo.membership.manage","kairo.models.read","kairo.prompt.pin","kairo.prompt.preview","kairo.prompt.registry.read","kairo.prompt.render","kairo.session.manage"],"tenant_member":["kairo.config.registry.read","kairo.feature.registry.read","kairo.models.read","kairo.prompt.registry.read","kairo.prompt.render"]}]}');
CREATE TABLE memberships (
	tenant TEXT NOT NULL, 
	email TEXT NOT NULL, 
	role TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (tenant, email), 
	FOREIGN KEY(tenant) REFERENCES tenants (id), 
	FOREIGN KEY(email) REFERENCES users (email) ON DELETE CASCADE
);
INSERT INTO "memberships" VALUES('acme','ada@example.com','tenant_admin','2027-01-04 17:15:38.382658');
INSERT INTO "memberships" VALUES('globex','bob@example.com','tenant_member','2027-01-04 17:15:38.403387');
INSERT INTO "memberships" VALUES('acme','zoe@example.com','tenant_member','2027-01-04 17:15:38.412924');
CREATE TABLE prompt_labels (
	"key" TEXT NOT NULL, 
	label TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY ("key", label), 
	FOREIGN KEY("key", version) REFERENCES prompt_versions ("key", version)
);
INSERT INTO "prompt_labels" VALUES('support.reply','staging',3);
CREATE TABLE prompt_pins (
	"key" TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY ("key", tenant), 
	FOREIGN KEY("key", version) REFERENCES prompt_versions ("key", version), 
	FOREIGN KEY(tenant) REFERENCES tenants (id)
);
INSERT INTO "prompt_pins" VALUES('support.reply','globex',1);
CREATE TABLE prompt_versions (
	"key" TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	content_hash TEXT NOT NULL, 
	execution_mode TEXT, 
	context_kind TEXT, 
	created_at DATETIME NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY ("key", version), 
	FOREIGN KEY("key") REFERENCES prompts ("key")
);
INSERT INTO "prompt_versions" VALUES('example.house_style',1,'e2b75e30d39fe98a0447db3f4aea8278d984726f0c9b70d9b4f7f622911de48c',NULL,NULL,'2027-01-04 17:15:38.184079','{"body": "Lead with the answer, in plain words and short sentences.\nSay so when you do not know. Never invent a fact, a link or a promise.\n"}');
INSERT INTO "prompt_versions" VALUES('example.summarize',1,'ca9ea4d1b58d8bf6c4a88be06443f0f46318677d821c59e6441c8a27bfdcc62c',NULL,NULL,'2027-01-04 17:15:38.184079','{"body": "Our own summary."}');
INSERT INTO "prompt_versions" VALUES('gone',1,'4a172f8d95f7b4c1fbd48b404cd83bd2abc9694c81b812790cd1408924062acc',NULL,NULL,'2027-01-04 17:15:38.184079','{"body": "Gone."}');
INSERT INTO "prompt_versions" VALUES('kairo.system.health_summary',1,'a1588bff565f86c0143634bb0d3762403559c5f4773dc544886d93d2dd875b0d','single','kairo.debug_context','2027-01-04 17:15:38.184079','{"execution_mode": "single", "context_kind": "kairo.debug_context", "placeholders": {"tenant_name": {"type": "string", "context_kind": "kairo.debug_context", "description": "The name of the caller''s tenant."}, "tenant_id": {"type": "string", "context_kind": "kairo.debug_context", "description": "The id of the caller''s tenant."}, "actor_id": {"type": "string", "context_kind": "kairo.debug_context", "description": "The caller''s id."}, "actor_name": {"type": "string", "context_kind": "kairo.debug_context", "description": "The caller''s name."}, "actor_email": {"type": "string", "context_kind": "kairo.debug_context", "description": "The caller''s email address."}, "portal_role": {"type": "string", "context_kind": "kairo.debug_context", "description": "The caller''s role in Kairo as a whole."}, "tenant_role": {"type": "string", "context_kind": "kairo.debug_context", "description": "The caller''s role in the tenant."}, "capabilities": {"type": "array", "context_kind": "kairo.debug_context", "description": "The caller''s permissions."}}, "steps": [{"key": "summary", "type": "template", "body": "Kairo is rendering prompts.\nCaller: {{actor_name}}{{#portal_role}} ({{portal_role}}){{/portal_role}}\nTenant: {{tenant_name}}{{^tenant_name}}none{{/tenant_name}}\n"}]}');
INSERT INTO "prompt_versions" VALUES('order',1,'642601dd364f3a540bdaddc3ada2be5bf2e489e635e69dce08af7e2fc7b53507',NULL,NULL,'2027-01-04 17:15:38.184079','{"placeholders": {"lines": {"type": "array"}}, "input_schema": {"properties": {"lines": {"type": "array", "items": {"properties": {"title": {"type": "string"}}, "additionalProperties": false}}}}, "messages": [{"role": "system", "template": "Sum up."}, {"role": "user", "template": "{{#lines}}{{title}}{{titel}};{{/lines}}"}]}');
INSERT INTO "prompt_versions" VALUES('support.reply',1,'45627a9c4c7c0d641e9a9eed23e702a4e034285bc4978a4ff995c1b9a04c4b9d',NULL,'kairo.tenant_context','2027-01-04 17:15:38.184079','{"context_kind": "kairo.tenant_context", "model_policy_key": "general", "placeholders": {"actor_name": {"type": "string", "default": "a customer"}, "tenant_name": {"type": "string", "required": true, "context_kind": "kairo.tenant_context", "description": "The name of the caller''s tenant."}, "tenant_id": {"type": "string", "context_kind": "kairo.tenant_context", "description": "The id of the caller''s tenant."}}, "body": "{{tenant_name}} answers {{actor_name}}. First. {{> team.style}}", "partials": {"team.style": "Be brief."}}');
INSERT INTO "prompt_versions" VALUES('team.style',1,'8f5a7ee17a5bd96c177849745391c5a2d3b198ab78dfe49ca09e03fb5f92d76e',NULL,NULL,'2027-01-04 17:15:38.184079','{"body": "Be brief."}');
INSERT INTO "prompt_versions" VALUES('triage',1,'94848057c7b1f73603317c10866f102b01223025e86a42479d59139f90a39de2','pipeline',NULL,'2027-01-04 17:15:38.184079','{"execution_mode": "pipeline", "steps": [{"key": "ask", "type": "llm_call", "model_policy_key": "structured", "body": "Urgent?"}, {"key": "postprocess", "type": "postprocess", "operations": ["upper"]}]}');
INSERT INTO "prompt_versions" VALUES('support.reply',2,'1adf1a77f2986747d9327717eb6cdc911c135e8db78248922c7be501ee7b94ac',NULL,'kairo.tenant_context','2027-01-04 17:15:38.225338','{"context_kind": "kairo.tenant_context", "model_policy_key": "general", "placeholders": {"actor_name": {"type": "string", "default": "a customer"}, "tenant_name": {"type": "string", "required": true, "context_kind": "kairo.tenant_context", "description": "The name of the caller''s tenant."}, "tenant_id": {"type": "string", "context_kind": "kairo.tenant_context", "description": "The id of the caller''s tenant."}}, "body": "{{tenant_name}} answers {{actor_name}}. Second. {{> team.style}}", "partials": {"team.style": "Be brief."}}');
INSERT INTO "prompt_versions" VALUES('support.reply',3,'5c534546ec2bc3cb36ff8c65ce9313e3ee73a112dd2134fe902c76055aa2d1f0',NULL,'kairo.tenant_context','2027-01-04 17:15:38.304739','{"context_kind": "kairo.tenant_context", "model_policy_key": "general", "placeholders": {"actor_name": {"type": "string", "default": "a customer"}, "tenant_name": {"type": "string", "required": true, "context_kind": "kairo.tenant_context", "description": "The name of the caller''s tenant."}, "tenant_id": {"type": "string", "context_kind": "kairo.tenant_context", "description": "The id of the caller''s tenant."}}, "body": "{{tenant_name}} answers {{actor_name}}. Third. {{> team.style}}", "partials": {"team.style": "Be brief."}}');
CREATE TABLE prompts (
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	search_text TEXT NOT NULL, 
	status TEXT NOT NULL, 
	active_version INTEGER NOT NULL, 
	updated_at DATETIME NOT NULL, synced_version INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "prompts" VALUES('example.house_style','House style','A partial. Other prompts include it with {{> example.house_style}}.','example.house_style
house style','active',1,'2027-01-04 17:15:38.184079',1);
INSERT INTO "prompts" VALUES('example.summarize','example.summarize','','example.summarize
example.summarize','active',1,'2027-01-04 17:15:38.184079',1);
INSERT INTO "prompts" VALUES('gone','gone','','gone
gone','archived',1,'2027-01-04 17:15:38.274400',1);
INSERT INTO "prompts" VALUES('kairo.system.health_summary','Health summary','Shows that rendering works, and for whom.','kairo.system.health_summary
health summary','active',1,'2027-01-04 17:15:38.184079',1);
INSERT INTO "prompts" VALUES('order','order','','order
order','active',1,'2027-01-04 17:15:38.184079',1);
INSERT INTO "prompts" VALUES('support.reply','Réponse','','support.reply
réponse','active',2,'2027-01-04 17:15:38.524063',3);
INSERT INTO "prompts" VALUES('team.style','team.style','','team.style
team.style','active',1,'2027-01-04 17:15:38.184079',1);
INSERT INTO "prompts" VALUES('triage','triage','','triage
triage','active',1,'2027-01-04 17:15:38.184079',1);
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	token_hash TEXT NOT NULL, 
	email TEXT NOT NULL, 
	tenant TEXT, 
	name TEXT, 
	may_administer_portal BOOLEAN NOT NULL, 
	issued_by TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	PRIMARY KEY (id), 
	FOREIGN KEY(email) REFERENCES users (email) ON DELETE CASCADE, 
	FOREIGN KEY(tenant) REFERENCES tenants (id)
);
INSERT INTO "sessions" VALUES('ed3918e2-2eaf-4d66-8d97-3b4742828f57','a02121e437d0ebcb04e609aab8f5b2b0d0ab8832d599b8fb54ac3278243b34d0','chief@example.com',NULL,NULL,1,'local:root','2027-01-04 17:15:38.345280','2027-01-11 17:15:38.345280',NULL);
INSERT INTO "sessions" VALUES('e498d2d5-14d8-475d-8816-685837e0e6b4','157e3a9c1abda0f180755f7be9f30cbcc4ca4fc5818e9d4a23159f176fc883d0','ada@example.com','acme',NULL,1,'local:root','2027-01-04 17:15:38.389635','2027-01-11 17:15:38.389635',NULL);
INSERT INTO "sessions" VALUES('90c59892-1138-4085-abba-17ce88f8599a','03e723fb3396aa8f040624e939b5acfacb2ad9c6c88cf2d8acb55f13852b96ee','bob@example.com','globex',NULL,1,'local:root','2027-01-04 17:15:38.406621','2027-01-11 17:15:38.406621',NULL);
INSERT INTO "sessions" VALUES('13c8200c-176f-41fe-8d97-0be51b50fb00','f41b6d1952cc7d5070c3b1119be493ab8bf4211c891262dfb776db34d01c51af','zoe@example.com','acme','CI',0,'ada@example.com','2027-01-04 17:15:38.418135','2027-01-11 17:15:38.418135',NULL);
INSERT INTO "sessions" VALUES('3a4b9cae-f220-4944-b459-cb2c5b693fbe','dda65c880d82301bbb38a53ede7d45f1deb3e1457a7f35636ce7a1f10c71ac01','zoe@example.com',NULL,NULL,1,'local:root','2027-01-04 17:15:38.421275','2027-01-11 17:15:38.421275','2027-01-04 17:15:38.426424');
CREATE TABLE sign_in_codes (
	code_hash TEXT NOT NULL, 
	email TEXT NOT NULL, 
	tenant TEXT, 
	issued_by TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	PRIMARY KEY (code_hash), 
	FOREIGN KEY(email) REFERENCES users (email) ON DELETE CASCADE, 
	FOREIGN KEY(tenant) REFERENCES tenants (id)
);
INSERT INTO "sign_in_codes" VALUES('01dc6054f16adcd6557fd9261016d679b2b3ad2b4b1da6d19449e8ebe02697bf','operator@localhost',NULL,'local:root','2027-01-04 18:15:38.438522');
CREATE TABLE sync_history (
	kind TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	latest BOOLEAN NOT NULL, 
	PRIMARY KEY (kind, "key", hash)
);
INSERT INTO "sync_history" VALUES('permission','kairo.audit.read','0240f00d8cf22bf3dcac6b3e9d7415962563acaa58bce27b9c4b39d3eca1db6d',1);
INSERT INTO "sync_history" VALUES('permission','kairo.config.global.manage','7dfc3a3114813eab1f8212cc47cdc19594e0715f8c3842c826c95d43dbec9b53',1);
INSERT INTO "sync_history" VALUES('permission','kairo.config.registry.manage','1ba29b2f188c2af7c3efe03c051638baf3cbe75b6e8eae13a7f09fa5d278e10a',1);
INSERT INTO "sync_history" VALUES('permission','kairo.config.registry.read','a4254dcabafb8e224e74ee3272f9353d5b2927bc085d9fb35e361ba3008cd5e8',1);
INSERT INTO "sync_history" VALUES('permission','kairo.execution.prune','562d320f92cb193bfa0852ec2f19d8bd8d2fc5744b265d5ae5b31e61163e82f5',1);
INSERT INTO "sync_history" VALUES('permission','kairo.execution.read','db324815e223f34144dff44de8956e16be639c74336c98fbedf79b8acedb7e09',1);
INSERT INTO "sync_history" VALUES('permission','kairo.feature.registry.read','ceb48850f4d8029784a88692e6f2322fd2fd251fa44d1cd89773cfc7e2ac2fdc',1);
INSERT INTO "sync_history" VALUES('permission','kairo.membership.manage','cc506305dbd87d831b8e5ce3ec9210a186920953331b5c9cbd6b649d701d2788',1);
INSERT INTO "sync_history" VALUES('permission','kairo.models.read','c1ce0ada8a0bcbcff1e6bb08538044443e71dde350479c6fad872242d7d8e507',1);
INSERT INTO "sync_history" VALUES('permission','kairo.operate','c52f58940b6c408da94f38468511d508f1d9b4b4a2e7cc9caf9d1d03936cd55a',1);
INSERT INTO "sync_history" VALUES('permission','kairo.prompt.pin','be273359ad9695bf9a2925cab249ee8a2866425b86e1c0addc97acc6b52bee31',1);
INSERT INTO "sync_history" VALUES('permission','kairo.prompt.preview','feadc4941360d3d92ad551d50a64d69e5a60cc47250a83ff2121d7353c055e86',1);
INSERT INTO "sync_history" VALUES('permission','kairo.prompt.registry.read','5930e401f63b8a8295ff2025807c35ea05b5f1c92af7e9efda8b5cb56699c687',1);
INSERT INTO "sync_history" VALUES('permission','kairo.prompt.release','f8ee641ace5c2422259c7005afffc619a540486815e5fa9b7042d08e6355dade',1);
INSERT INTO "sync_history" VALUES('permission','kairo.prompt.render','f3fa9d475f9f289f97c8a23636d7e1d61c240366d7ff0a87e6e67f995be1417d',1);
INSERT INTO "sync_history" VALUES('permission','kairo.registry.check','bb263fe20dca3cffdc868884eb13a1918ce77a456514c733f89730bae71ef866',1);
INSERT INTO "sync_history" VALUES('permission','kairo.session.manage','b1d2adc00d6d59e01d7e76e5312c8baa67c490b7925fd86b77822272aca1075b',1);
INSERT INTO "sync_history" VALUES('permission','kairo.tenant.manage','e7b6a7aa47803700a547f352ab5e34f7c286af97c879ac82d9c89c8dfe441037',1);
INSERT INTO "sync_history" VALUES('permission','kairo.user.manage','9fdb8c88c4fe768b98d13a02d10c78ba18dc8329e6429bbbe4ec8ae1c2c03ca5',1);
INSERT INTO "sync_history" VALUES('role','portal_admin','ba8aa244b75b5dbe2912d28fba29448a04349233b9859a10f46f256aa96c88ea',1);
INSERT INTO "sync_history" VALUES('role','portal_user','1e06e1416c3c348addcbd9b43ade35c4678343eca1a0832ae580bfd279461c50',1);
INSERT INTO "sync_history" VALUES('role','tenant_admin','e333fc031bc04e5b28b5ee83b2aeed2dde28af5a461b1a6125fbc5f0cd2f47b2',1);
INSERT INTO "sync_history" VALUES('role','tenant_member','24ac0dd864d3289dfc1d76a6bd3b02430a4b25d684aeb2b260c39d1482d762d9',1);
INSERT INTO "sync_history" VALUES('config','billing.api_key','aec958646f36530fbf2b88560839f147d663c25d52e595184f269ff7f2f6dd7d',1);
INSERT INTO "sync_history" VALUES('config','features.shop.retired.enabled','ea38c73bb0aea1afdd930066d9d671eeb35adb991cd1cf4e472ec34d9554aee4',1);
INSERT INTO "sync_history" VALUES('config','prompt.render_logging_enabled globex','4de7fe814d29048b42a90925bc0459cc7f27b1e922958f3fee8dbac87b2badce',1);
INSERT INTO "sync_history" VALUES('config','support.signature','603ef868b7e1f28b8a2c756881a8fdb52456320274575a07f64b90ab0776d763',1);
INSERT INTO "sync_history" VALUES('config','support.tone *','f936a4c800c7133d88daab22e107b206960b5d7ff7f93463ea7d9120e88049a8',1);
INSERT INTO "sync_history" VALUES('feature','shop.basket','e0389b1c9d74089144fe765e5c991548e13022c88f00d9de0045b0610765436c',1);
INSERT INTO "sync_history" VALUES('feature','shop.gift_cards','057b5241f1245aa61b602db103ba5c00cd4cf57dd540ca11f3a2e283346d1531',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context actor_email','273422c13334bd4ef8b5b5aaccef79d8bee7697a5e22af899e0c054cfdbd3d6a',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context actor_id','a3e5f74c89e9bca898b9aa89fa67a52e202554b3553dabfead6af7541ba924ed',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context actor_name','f97a923b7d2c5580feb14557df217ef2eaadf00372af9d924dd286afc69683b1',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context capabilities','1d8efa82ac171dc4a9f9388a30564e2079f1e45e9957d54116e0ce214449e804',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context portal_role','0776473ec51bcaa694081235a189752c88cfde6f5dc22b9e39768f946232ad23',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context tenant_id','6f108ee1f77074e41ac29bd87df719dcb5bfdca3a26f29a6e32b67a489e07c41',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context tenant_name','5c40cb94a6b35ede2a909da816d407c125055854d35d2486cec5fc113b34d440',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.actor_context tenant_role','33e3d1b439a04885aa9dfb2d6c5b51b3091b6bc844eefce13fab6d674ebc49c5',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context actor_email','a8b7e79cacaab6929cc6ec1e87f4917072671b6d48e5bb34e1effb8ec5018cf4',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context actor_id','f8146fa91c0176c8520f2fcd149531467c59a0f3006c00a70fda70bf4c1b8384',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context actor_name','c955ef0af463d83ea68bd10bc992cd435e3d84a3813a9885fc4004376e9c2a87',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context capabilities','9b6579ad9fb4fa6ff4bfacd18aea52caa39a91ac8414f052afe0d99635f1e4e4',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context portal_role','2abe62e8d997f6e44c6cb35aa9d0e0c20fef4495ccafceba0cb3894cf1fc44f8',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context tenant_id','8db6025c6374f5436872bb13c121c4eefed18de76c02979223921d6f56c4898c',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context tenant_name','f1843cd73e7181fd1bd7013811851edac960e559397795cd833e7a38dc8daa45',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.debug_context tenant_role','15403e25fc87065d135f923ef0fc816130863be6165f6b93c93001b70008e9e4',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.tenant_context tenant_id','5c28f83b66f06f2cecc530e9538b6305ae067d97990ca34a7fe22393754b7552',1);
INSERT INTO "sync_history" VALUES('placeholder','kairo.tenant_context tenant_name','0e9115bc9406a962fd52ec8628ef90b4d1f045d63943e1fc30c8af1757493dde',1);
INSERT INTO "sync_history" VALUES('prompt','example.house_style','4c8fb82f446966f0290ff44a2f92239d4851d772800d0832016f1a4219c515d2',1);
INSERT INTO "sync_history" VALUES('prompt','example.summarize','8f0c802b1840d0fca2bbea410781a13dddbb839fcce9ecadbe93ca48f527315e',1);
INSERT INTO "sync_history" VALUES('prompt','gone','e0d0023cd47fdecc208440693387c53f9e95d7f5051ea5739488c26c743ad6eb',0);
INSERT INTO "sync_history" VALUES('prompt','kairo.system.health_summary','69bd333d8d05701cee3e9dbc3be6c0caf4e1deb3a557ee156f1cdee6385ba7dc',1);
INSERT INTO "sync_history" VALUES('prompt','order','c45ce943d74af641cb2f6e064dce7b715be65e08c475341de13c4b5ee870888d',1);
INSERT INTO "sync_history" VALUES('prompt','support.reply','c5eee8ffa65178c4858befceafafb2a81fd91dc9e17d6b70c8d5046979cd36cd',0);
INSERT INTO "sync_history" VALUES('prompt','team.style','9c311225c5021ec6a3d9b9b26502061247132ed453f14ba323ba93c8ed9bb20f',1);
INSERT INTO "sync_history" VALUES('prompt','triage','3f2c37d57d9a55ef75e00fd1779115474169c6d883e6e02b9ba50f9fce1da53b',1);
INSERT INTO "sync_history" VALUES('prompt','support.reply','398c4a7002cef736599a39217f27dae457cd144e7ee26c976406f3acc3f7b313',0);
INSERT INTO "sync_history" VALUES('prompt','support.reply','c0448f7054b1ba2617df5ba601a7cdaf57fbe5ffea32b95b59c2a134275c0c52',1);
CREATE TABLE tenants (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "tenants" VALUES('acme','Acme','active','2027-01-04 17:15:38.368295');
INSERT INTO "tenants" VALUES('globex','Globex','active','2027-01-04 17:15:38.399437');
INSERT INTO "tenants" VALUES('initech','Initech','suspended','2027-01-04 17:15:38.429131');
CREATE TABLE users (
	email TEXT NOT NULL, 
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	portal_role TEXT NOT NULL, 
	search_text TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (email)
);
INSERT INTO "users" VALUES('chief@example.com','d207a42a-a139-4075-a591-f3cb164472d5','Chief','portal_admin','chief@example.com
chief','2027-01-04 17:15:38.328031');
INSERT INTO "users" VALUES('ada@example.com','bd9d2a40-bc9c-4987-bf44-9d0634cc48a0','Ada','portal_user','ada@example.com
ada','2027-01-04 17:15:38.353174');
INSERT INTO "users" VALUES('bob@example.com','77645343-d472-4393-a5b0-bfe2b7ba3da7','Bob','portal_user','bob@example.com
bob','2027-01-04 17:15:38.395001');
INSERT INTO "users" VALUES('zoe@example.com','02fc4f28-86a7-4ec5-8c59-c2a617250a6d','Zoë O''Neil','portal_user','zoe@example.com
zoë o''neil','2027-01-04 17:15:38.409607');
INSERT INTO "users" VALUES('operator@localhost','b3dbe50b-8e71-4733-913d-3be2b6fd1b30','Operator','portal_admin','operator@localhost
operator','2027-01-04 17:15:38.437883');
CREATE INDEX memberships_by_user ON memberships (email);
CREATE UNIQUE INDEX sessions_by_token ON sessions (token_hash);
CREATE INDEX sessions_by_time ON sessions (created_at);
CREATE INDEX sessions_by_user ON sessions (email, created_at);
CREATE INDEX sessions_by_tenant ON sessions (tenant, created_at);
CREATE UNIQUE INDEX prompt_versions_by_hash ON prompt_versions ("key", content_hash);
CREATE INDEX audit_by_tenant_target ON audit_events (tenant, target, at, id);
CREATE UNIQUE INDEX audit_by_tally ON audit_events (tally);
CREATE INDEX audit_by_tenant_action ON audit_events (tenant, action, at, id);
CREATE INDEX audit_by_target ON audit_events (target, at, id);
CREATE INDEX audit_by_actor ON audit_events (actor, at, id);
CREATE INDEX audit_by_action ON audit_events (action, at, id);
CREATE INDEX audit_by_tenant_actor ON audit_events (tenant, actor, at, id);
CREATE INDEX audit_by_tenant ON audit_events (tenant, at, id);
CREATE INDEX audit_by_time ON audit_events (at, id);
CREATE INDEX executions_by_time ON executions (at, id);
CREATE INDEX executions_by_tenant ON executions (tenant, at, id);
CREATE INDEX executions_by_actor ON executions (actor, at, id);
CREATE INDEX executions_by_outcome ON executions (outcome, at, id);
CREATE INDEX executions_by_key ON executions ("key", at, id);
CREATE TRIGGER audit_refuses_update BEFORE update ON audit_events BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_refuses_delete BEFORE delete ON audit_events BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE INDEX prompt_pins_by_tenant ON prompt_pins (tenant, "key");
COMMIT;
